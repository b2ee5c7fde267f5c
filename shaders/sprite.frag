uniform float radius_px;
uniform float opacity;
flat in vec3 colour;
flat in vec2 centre_px;
flat in float ring_px;
out vec4 result;

void main() {
  float distance_px = distance(vec2(gl_FragCoord.x, canvas_px.y - gl_FragCoord.y), centre_px);
  result = paint(colour, opacity * coverage(distance_px, radius_px));
  if (ring_px > 0.0) {
    // Filled, so that a ring hides those behind it and a crowd of them does not tangle.
    result = over(result, paint(canvas_colour, coverage(distance_px, radius_px + 0.8 * ring_px)));
    result = over(result, paint(text_colour, coverage(distance_px, radius_px + 1.8 * ring_px)));
  }
}
