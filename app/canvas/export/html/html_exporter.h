// Records the frames of a run, or of a whole lesson, and writes the web page that replays them.
#pragma once

#include "app/canvas/export/export_task.h"
#include "app/canvas/export/html/recording.h"
#include "app/canvas/export/html/step_ranges.h"

namespace kstep {

class HtmlExporter final : public ExportTask {
 public:
  // It takes the whole lesson if one is open and the request asks for all steps.
  HtmlExporter(RenderRequest request, const Workspace& source, const HostPicture& host);

 private:
  bool work() override;
  Progress::State progress() const override;

  bool find_ranges();
  void begin_range();
  bool record_frame();
  void finish();

  std::optional<LessonRecorder> lesson_recorder_;
  std::string title_;
  std::vector<StepRange> ranges_;
  size_t range_ = 0;
  std::optional<Thinning> thinning_;  // of that range
  bool has_asked_ = false;            // for the pictures of the next frame
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  size_t opening_page_ = 0;
  size_t opening_frame_ = 0;
};

}  // namespace kstep
