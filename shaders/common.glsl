// Put before every shader. Positions are in physical pixels from the canvas's top left corner.
uniform vec2 canvas_px;
uniform vec3 canvas_colour;
uniform vec3 text_colour;
uniform float scale;  // physical pixels to one of the design's

vec4 clip_from_px(vec2 px) { return vec4(2.0 * px.x / canvas_px.x - 1.0, 1.0 - 2.0 * px.y / canvas_px.y, 0.0, 1.0); }

// How much of a pixel lies within `radius`, when its middle is at `distance_px`.
float coverage(float distance_px, float radius) { return clamp(radius - distance_px + 0.5, 0.0, 1.0); }

// The corners of a square, as a triangle strip.
vec2 corner(int vertex) { return vec2(vertex & 1, vertex >> 1) * 2.0 - 1.0; }

// All output has premultiplied alpha.
vec4 premultiplied(vec3 colour, float opacity) { return vec4(colour * opacity, opacity); }
vec4 over(vec4 front, vec4 back) { return front + back * (1.0 - front.a); }
