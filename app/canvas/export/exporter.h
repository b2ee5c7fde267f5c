// Draws a picture, a grid of steps or a clip from a copy of a workspace, a little in each of the host's
// frames.
#pragma once

#include "app/canvas/export/export_task.h"
#include "app/canvas/export/print_format.h"

namespace kstep {

class VideoWriter;

class Exporter final : public ExportTask {
 public:
  Exporter(RenderRequest request, const Workspace& source, const HostPicture& host);

 private:
  // One frame of a clip, or one cell of a grid.
  struct Frame {
    size_t position;
    double time_s;
    size_t picks = 0;  // of k-means++, if it shows the start being made
  };

  bool work() override { return frames_.empty() ? plan() : draw_next_frame(); }
  Progress::State progress() const override;

  bool is_vector() const;
  void show_picks(size_t picks);
  bool plan();
  void plan_clip(size_t first, size_t last);
  void plan_grid();
  void plan_print();
  bool draw_next_frame();
  bool shrink_for_legend();
  void keep_frame();
  void finish();

  Size size_;
  std::optional<PrintFormat> print_;
  size_t picks_;

  std::vector<Frame> frames_;
  size_t drawn_ = 0;
  size_t columns_ = 1;
  int shrinks_ = 0;
  std::shared_ptr<const Image> image_;  // the latest
  Image picture_;
  Drawing drawing_;

  std::shared_ptr<VideoWriter> video_;
  size_t encoded_ = 0;
};

}  // namespace kstep
