// What the commands `render` and `copy` ask for.
#pragma once

#include "app/workspace/launch.h"

namespace kstep {

struct RenderRequest {
  enum class Format { png, svg, clip, clipboard };
  // Besides the numbers of half-steps.
  static constexpr size_t kEnd = SIZE_MAX;
  static constexpr size_t kHere = SIZE_MAX - 1;

  Format format = Format::clipboard;
  std::string path;
  std::optional<Size> size;  // or else that of the screen
  // Runs of half-steps, each from its first to its last. Several half-steps make a grid, or the extent of a
  // clip.
  std::vector<std::array<size_t, 2>> steps{{kHere, kHere}};
};

bool is_clip_path(const std::string& path);

// Throws if the command makes no sense, or its file cannot be written.
RenderRequest render_request_of(const Command& command, const FitOptions& options);

}  // namespace kstep
