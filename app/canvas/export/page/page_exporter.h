// Records the frames of a run, or of a whole lesson, and writes the web page that replays them.
#pragma once

#include "app/canvas/export/export_task.h"
#include "app/canvas/export/page/passages.h"
#include "app/canvas/export/page/recording.h"

namespace kstep {

class PageExporter final : public ExportTask {
 public:
  // It takes the whole lesson if one is open and the request asks for all steps.
  PageExporter(RenderRequest request, const Workspace& source, const HostPicture& host);

 private:
  bool work() override;
  Progress::State progress() const override;

  bool find_passages();
  void begin_passage();
  bool record_frame();
  void finish();

  std::optional<LessonRehearsal> rehearsal_;
  std::string title_;
  std::vector<Passage> passages_;
  size_t passage_ = 0;
  std::optional<Thinning> thinning_;  // of that passage
  bool has_asked_ = false;            // for the pictures of the next frame
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  size_t opening_page_ = 0;
  size_t opening_frame_ = 0;
};

}  // namespace kstep
