// A rectangle over the bins that hold points. It is kept within the canvas, where float32 can place its corners.
uniform vec2 from_px;
uniform vec2 to_px;

void main() {
  vec2 px = mix(from_px, to_px, greaterThan(corner(gl_VertexID), vec2(0.0)));
  gl_Position = clip_from_px(clamp(px, vec2(0.0), canvas_px));
}
