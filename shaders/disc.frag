// A centroid's disc. From the outside in: a casing in the canvas's colour, a rim, and the cluster's colour. An empty
// cluster is hollow, with its colour on the rim.
uniform float radius_px;
flat in vec3 colour;
flat in float hollow;
in vec2 local_px;
out vec4 result;

void main() {
  float distance_px = length(local_px);
  result = premultiplied(canvas_colour, coverage(distance_px, 1.32 * radius_px));
  result = over(premultiplied(mix(text_colour, colour, hollow), coverage(distance_px, 1.14 * radius_px)), result);
  result = over(premultiplied(mix(colour, canvas_colour, hollow), coverage(distance_px, (1.0 - 0.1 * hollow) * radius_px)), result);
}
