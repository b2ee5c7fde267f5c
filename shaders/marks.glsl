// Put before the shaders that draw points. engine/raster/marks.h lays out a mark's bits, and
// app/scene/drawing/scene_drawing.cpp colours sprites in the same way.
uniform sampler2D palette;  // a row for clusters, and a row for classes
uniform vec3 unassigned_colour;
uniform float fade;  // from the mark before to the mark now
uniform bool ring_changed;  // whether points that changed cluster are highlighted
uniform bool dims_unchanged;
uniform float dimming;  // how far all colours move towards that of the canvas
uniform int look;  // PointLook, in app/scene/scene.h
const int kClusters = 0, kChanged = 1, kShadeRamp = 2, kCodeRamp = 3, kClasses = 4, kBlend = 5;
const uint kBlendColours = 64u;
uniform vec3 ramp_low;
uniform vec3 ramp_middle;
uniform vec3 ramp_high;
uniform vec2 origin_px;  // of the picture's bottom left corner
uniform vec2 px_per_bin;

uint code_of(uint mark) { return mark & 0x1FFFu; }
// 0 for none, or the palette index plus one. Of a blend, that of its first cluster.
uint cluster_of(uint mark) {
  return look == kBlend && code_of(mark) > 0u ? (code_of(mark) - 1u) % kBlendColours + 1u : code_of(mark);
}
float shade_of(uint mark) { return float((mark >> 13) & 0xFFu) / 255.0; }
bool is_hidden(uvec2 marks) { return code_of(marks.x) == 0x1FFFu; }
bool differs(uvec2 marks) { return cluster_of(marks.y) != 0u && cluster_of(marks.y) != cluster_of(marks.x); }

// A point has its likeliest cluster's colour, which fades to grey as the second likeliest draws level. A mix of the two
// colours would look like a third cluster, and so that is a look of its own.
vec3 colour_of(uint mark) {
  if (look == kBlend && code_of(mark) > 0u) {
    uint pair = code_of(mark) - 1u;
    return mix(texelFetch(palette, ivec2(pair % kBlendColours, 0), 0).rgb,
               texelFetch(palette, ivec2(pair / kBlendColours % kBlendColours, 0), 0).rgb, shade_of(mark));
  }
  int entry = int(cluster_of(mark) + 0xFFFFu) % textureSize(palette, 0).x;
  float confidence = cluster_of(mark) == 0u ? 0.0 : look == kChanged ? 1.0 : shade_of(mark);
  return mix(unassigned_colour, texelFetch(palette, ivec2(entry, look == kClasses ? 1 : 0), 0).rgb, confidence);
}

// `marks` is (now, before), here and in all functions that take a pair.
vec3 faded_colour(uvec2 marks) {
  if (look == kClusters || look == kClasses || look == kBlend || cluster_of(marks.x) == 0u)
    return mix(colour_of(marks.y), colour_of(marks.x), fade);
  if (look == kChanged) return differs(marks) ? colour_of(marks.x) : mix(canvas_colour, unassigned_colour, 0.4);
  float twice = 2.0 * (look == kCodeRamp ? float(cluster_of(marks.x) - 1u) / 255.0 : shade_of(marks.x));
  return twice < 1.0 ? mix(ramp_low, ramp_middle, twice) : mix(ramp_middle, ramp_high, twice - 1.0);
}

bool just_changed(uvec2 marks) { return ring_changed && differs(marks); }

// For bins and small sprites, which have no room for a ring: points that changed cluster are tinted instead.
vec3 crowded_colour(uvec2 marks) {
  vec3 colour = faded_colour(marks);
  if (dims_unchanged) return differs(marks) ? mix(colour, text_colour, 0.15) : mix(colour, canvas_colour, 0.55);
  return just_changed(marks) ? mix(colour, text_colour, 0.52 * fade) : colour;
}
