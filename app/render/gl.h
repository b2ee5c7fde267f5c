// Owners of OpenGL objects. Each is made, used and destroyed with its context current.
#pragma once

#include <epoxy/gl.h>

#include <initializer_list>
#include <span>
#include <string>

#include "app/scene/scene.h"

namespace kstep::gl {

class Object {
 public:
  using Generate = void (*)(GLsizei, GLuint*);
  using Delete = void (*)(GLsizei, const GLuint*);

  Object(Generate generate, Delete remove) : remove_(remove) { generate(1, &name_); }
  ~Object() { remove_(1, &name_); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  GLuint name() const { return name_; }

 private:
  GLuint name_ = 0;
  Delete remove_;
};

class Program {
 public:
  // From shaders/NAME.vert and NAME.frag, each after common.glsl and its own prelude, if it has one.
  explicit Program(const std::string& name, const char* vertex_prelude = nullptr,
                   const char* fragment_prelude = nullptr);
  ~Program() { glDeleteProgram(name_); }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void use() const { glUseProgram(name_); }

  // These set uniforms of the program in use.
  void set(const char* uniform, float value) const { glUniform1f(find(uniform), value); }
  void set(const char* uniform, int value) const { glUniform1i(find(uniform), value); }
  void set(const char* uniform, uint32_t value) const { glUniform1ui(find(uniform), value); }
  void set(const char* uniform, int x, int y) const { glUniform2i(find(uniform), x, y); }
  void set(const char* uniform, Vec2 value) const;
  void set(const char* uniform, Colour colour) const;

 private:
  GLint find(const char* uniform) const { return glGetUniformLocation(name_, uniform); }

  GLuint name_;
};

// An attribute of a vertex or an instance: so many floats, unsigned integers, or the bytes of a colour.
struct Attribute {
  GLint count;
  GLenum type = GL_FLOAT;
};

// Describes records in `buffer` that consist of these attributes, packed, and leaves the array bound.
void describe_records(const Object& vertex_array, GLuint buffer, std::initializer_list<Attribute> attributes,
                      bool instanced);

// A buffer of records that is filled anew for each frame.
class Records {
 public:
  Records(std::initializer_list<Attribute> attributes, bool instanced) {
    describe_records(array_, buffer_.name(), attributes, instanced);
  }

  // Leaves them bound, and returns how many there are.
  template <typename T>
  GLsizei load(const std::vector<T>& records) const {
    glBindVertexArray(array_.name());
    glBindBuffer(GL_ARRAY_BUFFER, buffer_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(records.size() * sizeof(T)), records.data(),
                 GL_STREAM_DRAW);
    return static_cast<GLsizei>(records.size());
  }

 private:
  Object array_{glGenVertexArrays, glDeleteVertexArrays};
  Object buffer_{glGenBuffers, glDeleteBuffers};
};

}  // namespace kstep::gl
