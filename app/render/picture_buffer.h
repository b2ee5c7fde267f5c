// The OpenGL buffer that holds a picture. Its source file is the only one that sees both CUDA and OpenGL.
#pragma once

#include "app/render/gl.h"
#include "app/render/route.h"

namespace kstep {

// The context must be current for every member, the destructor too.
class PictureBuffer {
 public:
  PictureBuffer();
  ~PictureBuffer();

  // A picture on the GPU is copied device to device, into the buffer as registered with CUDA. After any
  // failure of that, or with KSTEP_INTEROP=0 in the environment, it goes through the host.
  void load(const PicturePtr& picture);

  GLuint name() const { return buffer_.name(); }
  const Route& route() const { return route_; }

 private:
  class Interop;

  void reserve(size_t bytes);
  void load_from_host(const void* data, size_t bytes);
  void load_from_device(const Picture& picture);

  gl::Object buffer_{glGenBuffers, glDeleteBuffers};
  size_t capacity_ = 0;
  std::unique_ptr<Interop> interop_;  // after the buffer, so that it is unregistered first
  std::weak_ptr<const Picture> loaded_;
  Route route_;
};

}  // namespace kstep
