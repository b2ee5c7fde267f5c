// Brings pictures into OpenGL: from the GPU without visiting the host, or else through it.
#include "app/render/picture_buffer.h"

#include <cstdlib>

#ifdef KSTEP_HAS_CUDA
#include <cuda_gl_interop.h>

#include "engine/backends/cuda/runtime.h"
#endif

namespace kstep {

#ifdef KSTEP_HAS_CUDA

class PictureBuffer::Interop {
 public:
  Interop() = default;
  Interop(const Interop&) = delete;
  Interop& operator=(const Interop&) = delete;
  ~Interop() {
    // CUDA keeps an error until it is read, and the next launch would report it as its own.
    if (resource_ != nullptr && cudaGraphicsUnregisterResource(resource_) != cudaSuccess) cudaGetLastError();
  }

  // One map and one unmap. The picture may be dropped as soon as this returns.
  cudaError_t copy(const Picture& picture, GLuint buffer) {
    cudaError_t status = cudaSuccess;
    if (resource_ == nullptr)
      status = cudaGraphicsGLRegisterBuffer(&resource_, buffer, cudaGraphicsRegisterFlagsWriteDiscard);
    if (status == cudaSuccess) status = cudaGraphicsMapResources(1, &resource_, stream_.get());
    if (status != cudaSuccess) return status;
    void* mapped = nullptr;  // may differ from one map to the next
    size_t size = 0;
    status = cudaGraphicsResourceGetMappedPointer(&mapped, &size, resource_);
    if (status == cudaSuccess) {
      status = cudaMemcpyAsync(mapped, picture.data.get(), picture.bytes(), cudaMemcpyDeviceToDevice,
                               stream_.get());
    }
    const cudaError_t unmapped = cudaGraphicsUnmapResources(1, &resource_, stream_.get());
    stream_.wait();
    return status != cudaSuccess ? status : unmapped;
  }

 private:
  cuda::Stream stream_;
  cudaGraphicsResource_t resource_ = nullptr;
};

void PictureBuffer::load_from_device(const Picture& picture) {
  const char* setting = std::getenv("KSTEP_INTEROP");
  if (setting != nullptr && std::string_view(setting) == "0") route_.why_not = "KSTEP_INTEROP=0 turns it off";
  if (route_.why_not.empty()) {
    if (!interop_) interop_ = std::make_unique<Interop>();
    const cudaError_t status = interop_->copy(picture, name());
    route_.interop = status == cudaSuccess;
    if (route_.interop) return;
    route_.why_not = cudaGetErrorString(status);
    interop_.reset();
    cudaGetLastError();
  }
  std::vector<char> copy(picture.bytes());
  cuda::check(cudaMemcpy(copy.data(), picture.data.get(), copy.size(), cudaMemcpyDeviceToHost),
              "fetching a picture");
  load_from_host(copy.data(), copy.size());
}

#else

class PictureBuffer::Interop {};

// Without CUDA, no picture is ever on a device.
void PictureBuffer::load_from_device(const Picture& /*picture*/) { std::abort(); }

#endif

PictureBuffer::PictureBuffer() { reserve(kMaxSprites * sizeof(Sprite)); }

PictureBuffer::~PictureBuffer() = default;

void PictureBuffer::load(const PicturePtr& picture) {
  if (loaded_.lock() == picture || picture->bytes() == 0) return;
  loaded_ = picture;
  reserve(picture->bytes());
  if (picture->on_device) {
    load_from_device(*picture);
  } else {
    load_from_host(picture->data.get(), picture->bytes());
  }
}

void PictureBuffer::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  interop_.reset();  // a registered buffer must not be resized
  capacity_ = bytes + bytes / 4;
  glBindBuffer(GL_ARRAY_BUFFER, name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(capacity_), nullptr, GL_DYNAMIC_DRAW);
}

void PictureBuffer::load_from_host(const void* data, size_t bytes) {
  interop_.reset();
  route_.interop = false;
  glBindBuffer(GL_ARRAY_BUFFER, name());
  glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), data);
}

}  // namespace kstep
