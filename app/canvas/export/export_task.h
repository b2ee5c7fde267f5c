// What all exports share: a copy of the workspace to draw from, a little in each of the host's frames, and a
// worker that writes the file.
#pragma once

#include <semaphore>

#include "app/canvas/frame/compositor.h"
#include "app/commands/render_request.h"

namespace kstep {

// The host's latest frame, whose proportions an export keeps.
struct HostPicture {
  CanvasStyle style;
  Size size;
  float scale = 1;
  float pixel_ratio = 1;
};

// The host's OpenGL context must be current for every member. Destroying it cancels the export, which then
// leaves no file.
class ExportTask {
 public:
  virtual ~ExportTask() = default;

  // Works for a few hundredths of a second. Returns its progress, or nothing once the file is written.
  std::optional<Progress::State> advance();
  std::string outcome() const;

 protected:
  ExportTask(RenderRequest request, const Workspace& source, CanvasStyle style);

  // Does a little of the work. Returns false if it must wait for a worker.
  virtual bool work() = 0;
  virtual Progress::State progress() const = 0;

  // Puts a state into the copy, without what only a window should show.
  void show(Snapshot snapshot);
  // Moves the copy towards a half-step, and returns whether it has arrived.
  bool reach(size_t position);
  // Takes the run as far as the request needs. Once it returns true, the request's steps are ones that exist.
  bool resolve_steps();
  bool is_rasterizing() const;
  Surface surface() const;
  // Ends the export. `make_bytes` is called on the worker, and so must own all that it uses.
  void write(std::function<std::string()> make_bytes);

  RenderRequest request_;
  CanvasStyle style_;
  size_t here_;  // the half-step that the host shows
  float pixel_ratio_ = 1;
  std::counting_semaphore<> woken_{0};
  Workspace copy_{[this] { woken_.release(); }};
  std::optional<size_t> sought_;
  std::optional<RenderTarget> target_;
  std::optional<Compositor> compositor_;

  bool finishing_ = false;
  std::exception_ptr failure_;
  Mailbox mailbox_{[this] { woken_.release(); },
                   [this](const std::exception_ptr& failure) { failure_ = failure_ ? failure_ : failure; }};
  Worker writer_{mailbox_};
};

// The export that makes the request's format.
std::unique_ptr<ExportTask> start_export(const RenderRequest& request, const Workspace& source,
                                         const HostPicture& host);

}  // namespace kstep
