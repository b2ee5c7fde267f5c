// Framebuffers and textures that belong to no window, and an OpenGL context with no display.
#include "app/render/offscreen.h"

#define EGL_NO_X11
#include <epoxy/egl.h>
#include <fmt/format.h>

#include "engine/base/errors.h"

namespace kstep {
namespace {

// Every device that EGL knows, GPUs before software, and last Mesa's platform that needs none.
std::vector<EGLDisplay> headless_displays() {
  std::vector<EGLDisplay> displays;
  if (!epoxy_has_egl()) return displays;
  if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    eglQueryDevicesEXT(16, devices, &count);
    for (EGLint i = 0; i < count; ++i)
      displays.push_back(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  }
  if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    displays.push_back(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  }
  return displays;
}

}  // namespace

RenderTarget::RenderTarget(int width_px, int height_px) : surface_{0, width_px, height_px} {
  glGenRenderbuffers(1, &colour_);
  glBindRenderbuffer(GL_RENDERBUFFER, colour_);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width_px, height_px);
  glGenFramebuffers(1, &surface_.framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, surface_.framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour_);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return;
  release();
  throw MachineError(
      fmt::format("OpenGL cannot hold a picture of {} × {}. Choose a smaller size.", width_px, height_px));
}

void RenderTarget::release() const {
  glDeleteFramebuffers(1, &surface_.framebuffer);
  glDeleteRenderbuffers(1, &colour_);
}

Texture::Texture(const Image& image) {
  glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               image.pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

Texture::Texture(const RgbaImage& image, bool smooth) {
  glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(image.size.width),
               static_cast<GLsizei>(image.size.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, smooth ? GL_LINEAR : GL_NEAREST);
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
}

Texture::~Texture() { glDeleteTextures(1, &name_); }

Offscreen::Offscreen(int width_px, int height_px) {
  for (EGLDisplay display : headless_displays()) {
    if (open_context(display)) break;
  }
  if (context_ == nullptr) {
    throw MachineError(
        "EGL offers no OpenGL 3.3 context. Install Mesa (libegl1, libegl-mesa0, libgl1-mesa-dri) or the "
        "GPU's driver.");
  }
  target_.emplace(width_px, height_px);
}

Offscreen::~Offscreen() {
  target_.reset();
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

bool Offscreen::open_context(EGLDisplay display) {
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION,
                            3,
                            EGL_CONTEXT_MINOR_VERSION,
                            3,
                            EGL_CONTEXT_OPENGL_PROFILE_MASK,
                            EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                            EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, wanted, &config, 1, &configs) || configs == 0) {
    return false;
  }
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
  if (context == EGL_NO_CONTEXT || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
    return false;
  display_ = display;
  context_ = context;
  return true;
}

}  // namespace kstep
