// Owns the view, and keeps it consistent with the run that is shown.
#pragma once

#include "app/document/run.h"
#include "app/tasks/tasks.h"
#include "app/view/view.h"

namespace kstep {

class ViewState {
 public:
  explicit ViewState(Tasks& tasks) : tasks_(tasks) {}

  const View& view() const { return view_; }
  // For the fields that nothing else depends on, such as the theme, the layers and the hidden clusters.
  View& view() { return view_; }

  // Call it when another run, or another place in one, is selected. `left` is the run before, if any.
  void follow_selection(const Run* left, const RunSelection& selection);
  // Takes on a saved view. `dataset` is that of the run which it shows.
  void restore(View view, const std::shared_ptr<const DeviceDataset>& dataset);
  // For a new start, whose clusters have nothing to do with those before.
  void forget_clusters();
  // For other data, whose rows and columns have nothing to do with those before.
  void forget_rows();

  // The latest choice of a plane or a matrix wins, even if an earlier one is still being computed.
  void show_plane(const std::shared_ptr<const Plane>& plane);
  void show_panes_later(std::function<std::vector<Pane>(Progress&)> make);  // on a worker
  void show_matrix(const std::shared_ptr<const DeviceDataset>& dataset, std::vector<size_t> columns);
  void leave_matrix();  // and shows its main pane alone

  // Of the main pane. The other panes follow it.
  void set_camera(PaneCamera camera);
  void reset_cameras();

  // The choice takes effect at once, and the classes follow when they have been read.
  void set_truth(std::optional<size_t> column, const std::shared_ptr<const DeviceDataset>& dataset);
  void set_colour_column(size_t column, const std::shared_ptr<const DeviceDataset>& dataset);
  // Stops computing a plane and reading columns. The choice of a column that was not read yet is dropped.
  void cancel_tasks();

  void set_tool(Tool tool);
  void deselect();

  // The request to find the point under the pointer, until it has been answered or the pointer moves on.
  const std::optional<PickRequest>& pick() const { return pick_; }
  void set_pick(std::optional<PickRequest> pick) { pick_ = std::move(pick); }

  // The edit that a drag would make if it ended now, or null.
  const StepPtr& draft() const { return draft_; }
  void set_draft(StepPtr draft) { draft_ = std::move(draft); }

  // Call it before each frame. It ends the modes that apply only at a run's start once the cursor has left
  // it.
  void follow_cursor(const Run& run, size_t cursor);
  // What is shown in place of the step at the cursor: a draft, or the first picks of a start. Null if
  // nothing.
  const StepPtr& preview_step() const { return draft_ ? draft_ : partial_start_; }

 private:
  void show_panes(std::vector<Pane> panes);
  void carry_panes(const std::vector<Pane>& shown, const Run& left, const Run& run);
  void drop_truth();
  void drop_colour_column();

  Tasks& tasks_;
  View view_;
  std::optional<PickRequest> pick_;
  StepPtr draft_;
  StepPtr partial_start_;
};

}  // namespace kstep
