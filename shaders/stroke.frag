// A line with round ends, antialiased by the distance from its segment.
flat in vec4 colour;
flat in float length_px;
flat in float radius_px;
in vec2 local_px;
out vec4 result;

void main() {
  float distance_px = length(local_px - vec2(clamp(local_px.x, 0.0, length_px), 0.0));
  result = premultiplied(colour.rgb, colour.a * coverage(distance_px, radius_px));
}
