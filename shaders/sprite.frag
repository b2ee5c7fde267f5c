// A point's shape, and the ring about it if it has just changed cluster.
uniform float radius_px;
uniform float opacity;
flat in vec3 colour;
flat in vec2 centre_px;
flat in float ring_px;
flat in int shape;
out vec4 result;

// The distance of p from the sprite's middle, in a metric that puts the shape's edge at `radius_px`. Every shape has
// about the area of the disc.
float shape_distance_px(vec2 p) {
  vec2 a = abs(p);
  float r = radius_px;
  if (shape == 1) return max(a.x, a.y) + 0.11 * r;                        // a square
  if (shape == 2) return max(0.866 * a.x - 0.5 * p.y, p.y) + 0.25 * r;    // a triangle, pointing up
  if (shape == 3) return 0.7071 * (a.x + a.y) + 0.11 * r;                 // a diamond
  if (shape == 4) return max(min(a.x, a.y) + 0.6 * r, max(a.x, a.y) - 0.2 * r);  // a cross
  if (shape == 5) return max(0.866 * a.x + 0.5 * p.y, -p.y) + 0.25 * r;   // a triangle, pointing down
  return length(p);
}

void main() {
  float distance_px = shape_distance_px(vec2(gl_FragCoord.x, canvas_px.y - gl_FragCoord.y) - centre_px);
  result = premultiplied(colour, opacity * coverage(distance_px, radius_px));
  if (ring_px > 0.0) {
    // Filled, so that a ring hides those behind it and a crowd of them does not tangle.
    result = over(result, premultiplied(canvas_colour, coverage(distance_px, radius_px + 0.8 * ring_px)));
    result = over(result, premultiplied(text_colour, coverage(distance_px, radius_px + 1.8 * ring_px)));
  }
}
