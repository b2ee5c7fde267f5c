// A centroid's disc.
uniform float radius_px;
flat out vec3 colour;
flat out float hollow;
out vec2 local_px;

void main() {
  colour = glyph_colour.rgb;
  hollow = glyph_hollow;
  local_px = corner(gl_VertexID) * (1.4 * radius_px + 1.0);
  gl_Position = clip_from_px(centre_px() + local_px);
}
