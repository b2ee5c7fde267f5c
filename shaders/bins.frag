// Binned points: the colour of the cluster, and an opacity that grows with the logarithm of the count.
uniform usamplerBuffer bins;
uniform ivec2 size_bins;
uniform uint dense_level;  // the density level that is fully opaque
out vec4 result;

uint level_of(uvec2 marks) { return marks.x >> 21; }

// The inverse of density_level_of in engine/raster/marks.h.
float count_at(uint level) { return level < 32u ? float(level) : float(16u + level % 16u) * exp2(float(level / 16u - 1u)); }

uvec2 denser(uvec2 a, uvec2 b) { return level_of(b) > level_of(a) ? b : a; }

void main() {
  vec2 from_origin_px = vec2(gl_FragCoord.x - origin_px.x, gl_FragCoord.y - (canvas_px.y - origin_px.y));
  ivec2 bin = ivec2(floor(from_origin_px / px_per_bin));
  if (any(lessThan(bin, ivec2(1))) || any(greaterThanEqual(bin, size_bins - 1))) discard;
  int index = bin.y * size_bins.x + bin.x;
  uvec2 marks = texelFetch(bins, index).xy;
  float opacity;
  if (level_of(marks) > 0u) {
    opacity = 0.25 + 0.75 * min(1.0, log(1.0 + count_at(level_of(marks))) / log(1.0 + count_at(dense_level)));
  } else {
    // A faint rim, without which a lone point would be a single dim pixel.
    marks = denser(denser(texelFetch(bins, index - 1).xy, texelFetch(bins, index + 1).xy),
                   denser(texelFetch(bins, index - size_bins.x).xy, texelFetch(bins, index + size_bins.x).xy));
    if (level_of(marks) == 0u) discard;
    opacity = 0.14;
  }
  if (is_hidden(marks)) discard;
  result = premultiplied(mix(crowded_colour(marks), canvas_colour, dimming), opacity);
}
