// A line with round ends, one for each instance. With a casing it is wider, and in the canvas's colour.
layout(location = 0) in vec2 start_px;
layout(location = 1) in vec4 ends_px;  // from, to
layout(location = 2) in float width_px;
layout(location = 3) in vec4 stroke_colour;
uniform float tween;
uniform float casing_px;
flat out vec4 colour;
flat out float length_px;
flat out float radius_px;
out vec2 local_px;  // along the line from its start, and across it

void main() {
  vec2 span = mix(ends_px.xy, ends_px.zw, tween) - start_px;
  length_px = length(span);
  radius_px = 0.5 * width_px + casing_px;
  colour = casing_px > 0.0 ? vec4(canvas_colour, 0.8) : stroke_colour;
  vec2 along = length_px > 1e-3 ? span / length_px : vec2(1.0, 0.0);
  vec2 side = corner(gl_VertexID);
  local_px = side * (radius_px + 1.0) + vec2(side.x > 0.0 ? length_px : 0.0, 0.0);
  gl_Position = clip_from_px(start_px + along * local_px.x + vec2(-along.y, along.x) * local_px.y);
}
