// A flat colour.
flat in vec4 colour;
out vec4 result;

void main() { result = premultiplied(colour.rgb, colour.a); }
