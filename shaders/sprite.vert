// A point as a round sprite. Those that just changed cluster are drawn in a second pass, on top: ringed where
// there is room for rings, and otherwise tinted as bins are.
layout(location = 0) in vec2 position_bins;
layout(location = 1) in uvec2 marks;  // now, before
uniform float radius_px;
uniform bool changed_pass;
uniform bool shapes;
flat out int shape;
flat out vec3 colour;
flat out vec2 centre_px;
flat out float ring_px;

void main() {
  bool roomy = radius_px > 2.8 * scale;
  colour = mix(roomy ? faded_colour(marks) : crowded_colour(marks), canvas_colour, dimming);
  shape = shapes && cluster_of(marks.x) > 0u ? int((cluster_of(marks.x) - 1u) % 6u) : 0;
  centre_px = origin_px + position_bins * vec2(px_per_bin.x, -px_per_bin.y);
  ring_px = changed_pass && roomy ? 1.2 * fade * scale : 0.0;
  gl_PointSize = (shapes ? 3.2 : 2.0) * (radius_px + 2.0 * ring_px + 1.0);
  gl_Position = just_changed(marks) == changed_pass && !is_hidden(marks) ? clip_from_px(centre_px) : vec4(-9.0, -9.0, 0.0, 1.0);
}
