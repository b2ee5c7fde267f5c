// From the outside in: a casing, a rim, and the cluster's colour. An empty cluster has only a rim of its colour.
uniform float radius_px;
flat in vec3 colour;
flat in float hollow;
in vec2 local_px;
out vec4 result;

void main() {
  float distance_px = length(local_px);
  result = paint(canvas_colour, coverage(distance_px, 1.32 * radius_px));
  result = over(paint(mix(text_colour, colour, hollow), coverage(distance_px, 1.14 * radius_px)), result);
  result = over(paint(mix(colour, canvas_colour, hollow), coverage(distance_px, (1.0 - 0.1 * hollow) * radius_px)), result);
}
