// Put before the vertex shaders that draw one instance for each cluster. `tween` moves it from one step to the next.
layout(location = 0) in vec2 centre_from;
layout(location = 1) in vec3 covariance_from;  // xx, xy, yy
layout(location = 2) in vec2 centre_to;
layout(location = 3) in vec3 covariance_to;
layout(location = 4) in float glyph_hollow;
layout(location = 5) in vec4 glyph_colour;
uniform float tween;

vec2 centre_px() { return mix(centre_from, centre_to, tween); }

// Blending covariances, and not angles, keeps a nearly round ellipse from spinning.
vec3 covariance_px() { return mix(covariance_from, covariance_to, tween); }
