// How the latest picture reached OpenGL.
#pragma once

#include <string>

namespace kstep {

struct Route {
  bool interop = false;
  std::string why_not;  // set if the picture was on the GPU, and still had to go through the host

  std::string name() const { return interop ? "interop" : "host copy"; }
};

}  // namespace kstep
