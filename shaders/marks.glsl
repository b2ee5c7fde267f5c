// Put before the shaders that draw points. engine/paint/marks.h lays out a mark's bits.
uniform sampler2D palette;
uniform vec3 unassigned_colour;
uniform float fade;  // from the mark before to the mark now
uniform bool ring_changed;
uniform vec2 origin_px;  // of the picture's bottom left corner
uniform vec2 px_per_bin;

uint cluster_of(uint mark) { return mark & 0x1FFFu; }  // plus one

// The winner's colour fades to grey as the runner-up closes in. A mix of the two would fake a third cluster.
vec3 colour_of(uint mark) {
  int entry = int(cluster_of(mark) + 0xFFFFu) % textureSize(palette, 0).x;
  float sureness = cluster_of(mark) == 0u ? 0.0 : float((mark >> 13) & 0xFFu) / 255.0;
  return mix(unassigned_colour, texelFetch(palette, ivec2(entry, 0), 0).rgb, sureness);
}

vec3 faded_colour(uvec2 marks) { return mix(colour_of(marks.y), colour_of(marks.x), fade); }

vec3 tinted(vec3 colour) { return mix(colour, text_colour, 0.52 * fade); }

bool just_changed(uvec2 marks) {
  return ring_changed && cluster_of(marks.y) != 0u && cluster_of(marks.y) != cluster_of(marks.x);
}
