// Flat triangles, for the Voronoi cells, and a single column's bars and densities.
layout(location = 0) in vec2 position_px;
layout(location = 1) in vec4 fill_colour;
flat out vec4 colour;

void main() {
  colour = fill_colour;
  gl_Position = clip_from_px(position_px);
}
