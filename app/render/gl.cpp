// Owners of OpenGL objects.
#include "app/render/gl.h"

#include <fmt/format.h>

#include "assets/embedded.h"
#include "engine/base/errors.h"

namespace kstep::gl {
namespace {

[[noreturn]] void refuse(const std::string& name, const char* log) {
  throw MachineError(
      fmt::format("the graphics driver rejects the shader {}: {} Update the driver, or set "
                  "LIBGL_ALWAYS_SOFTWARE=1.",
                  name, log));
}

void attach(GLuint program, GLenum stage, const std::string& name, const char* prelude) {
  std::string source = "#version 330 core\n";
  for (const char* part : {"common.glsl", prelude, name.c_str()}) {
    if (part != nullptr) source += embedded(std::string("shaders/") + part);
  }
  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  char log[2048] = "";
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(shader, sizeof log, nullptr, log);
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled == 0) refuse(name, log);
}

GLsizei bytes_of(const Attribute& attribute) {
  return attribute.count * (attribute.type == GL_UNSIGNED_BYTE ? 1 : 4);
}

}  // namespace

Program::Program(const std::string& name, const char* vertex_prelude, const char* fragment_prelude)
    : name_(glCreateProgram()) {
  attach(name_, GL_VERTEX_SHADER, name + ".vert", vertex_prelude);
  attach(name_, GL_FRAGMENT_SHADER, name + ".frag", fragment_prelude);
  glLinkProgram(name_);
  GLint linked = 0;
  char log[2048] = "";
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(name_, sizeof log, nullptr, log);
  if (linked == 0) refuse(name, log);
}

void Program::set(const char* uniform, Vec2 value) const {
  glUniform2f(find(uniform), static_cast<float>(value.x), static_cast<float>(value.y));
}

void Program::set(const char* uniform, Colour colour) const {
  const auto share = [](uint8_t channel) { return static_cast<float>(channel) / 255; };
  glUniform3f(find(uniform), share(colour.r), share(colour.g), share(colour.b));
}

void describe_records(const Object& vertex_array, GLuint buffer, std::initializer_list<Attribute> attributes,
                      bool instanced) {
  GLsizei stride = 0;
  for (const Attribute& attribute : attributes) stride += bytes_of(attribute);
  glBindVertexArray(vertex_array.name());
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  GLuint location = 0;
  intptr_t offset = 0;
  for (const Attribute& attribute : attributes) {
    const auto* start = reinterpret_cast<const void*>(offset);
    if (attribute.type == GL_UNSIGNED_INT) {
      glVertexAttribIPointer(location, attribute.count, attribute.type, stride, start);
    } else {
      glVertexAttribPointer(location, attribute.count, attribute.type, GL_TRUE, stride, start);
    }
    glVertexAttribDivisor(location, instanced ? 1 : 0);
    glEnableVertexAttribArray(location++);
    offset += bytes_of(attribute);
  }
}

}  // namespace kstep::gl
