// An ellipse's band, with antialiased edges.
flat in vec4 colour;
flat in float radius_px;
in float across_px;
out vec4 result;

void main() { result = premultiplied(colour.rgb, colour.a * coverage(abs(across_px), radius_px)); }
