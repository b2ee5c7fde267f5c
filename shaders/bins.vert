// Covers the canvas; the scissor keeps it to the plot.
void main() { gl_Position = vec4(corner(gl_VertexID), 0.0, 1.0); }
