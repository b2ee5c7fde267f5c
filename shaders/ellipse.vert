// A band of constant width along the curve at one Mahalanobis radius, as a triangle strip.
uniform float mahalanobis;
uniform int segments;
uniform float width_px;
uniform float casing_px;
flat out vec4 colour;
flat out float radius_px;
out float across_px;

void main() {
  // The eigenvalues of the covariance are middle + spread and middle - spread.
  vec3 c = covariance_px();
  float middle = 0.5 * (c.x + c.z);
  float half_difference = 0.5 * (c.x - c.z);
  float spread = length(vec2(half_difference, c.y));
  vec2 semi_axes = mahalanobis * sqrt(max(vec2(middle + spread, middle - spread), 1e-4));
  vec2 direction = half_difference > 0.0 ? vec2(half_difference + spread, c.y) : vec2(c.y, spread - half_difference);
  vec2 major = spread > 1e-6 * middle ? normalize(direction) : vec2(1.0, 0.0);
  mat2 rotation = mat2(major, vec2(-major.y, major.x));

  float angle = 6.2831853 * float(gl_VertexID / 2 % segments) / float(segments);
  vec2 on_circle = vec2(cos(angle), sin(angle));
  vec2 normal = normalize(on_circle * semi_axes.yx);
  radius_px = 0.5 * width_px + casing_px;
  across_px = (radius_px + 1.0) * corner(gl_VertexID).x;
  colour = casing_px > 0.0 ? vec4(canvas_colour, 0.8) : vec4(mix(glyph_colour.rgb, text_colour, 0.2), 1.0);
  if (middle == 0.0 || glyph_hollow > 0.0) colour.a = 0.0;
  gl_Position = clip_from_px(centre_px() + rotation * (on_circle * semi_axes + normal * across_px));
}
