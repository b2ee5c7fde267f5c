// Turns what the pointer does in the plot into commands.
#include "app/canvas/input/pointer_controller.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/gui/pen.h"

#include "engine/formats/builtin/generators.h"

namespace kstep {
namespace {

constexpr double kRestSeconds = 0.3;
constexpr float kBrushRadius = 24;
constexpr float kSlack = 4;  // a pointer that moves less has not moved

// What a length on the screen measures along each axis, in the units of its ticks.
cmd::Place lengths_of(const Camera& camera, const Plane& plane, double length_px) {
  return {length_px / camera.px_per_unit.x * plane.x.step, length_px / camera.px_per_unit.y * plane.y.step};
}

cmd::PickArea area_around(const Pen& pen, const Camera& camera, const Plane& plane, Vec2 px) {
  return {place_at(camera, plane, px), lengths_of(camera, plane, pen.px(9))};
}

// An ellipse's handle wins over a centroid, and the topmost centroid over those beneath it.
std::optional<DragHandle> handle_at(const Scene& scene, Vec2 px) {
  for (const DragHandle& handle : scene.handles) {
    if ((handle.at_px - px).length() <= 9 * scene.scale) return handle;
  }
  const auto disc =
      std::find_if(scene.centroids.rbegin(), scene.centroids.rend(), [&](const DragHandle& handle) {
        return (handle.at_px - px).length() <= scene.disc_radius_px + 2 * scene.scale;
      });
  return disc == scene.centroids.rend() ? std::nullopt : std::optional(*disc);
}

// The handle's axis follows the pointer, as far as the kind of covariance lets it. The other keeps its
// length.
cmd::SetCovariance reshaping(const DragHandle& handle, Vec2 px, const Camera& camera, const Plane& plane,
                             CovarianceKind kind) {
  Vec2 along = (px - handle.centre_px) * (1 / handle.radius);
  if (is_diagonal(kind) || plane.y.column == kStripAxis)
    along = handle.along_px * (along.dot(handle.along_px) / handle.along_px.dot(handle.along_px));
  if (along.length() < 1) along = handle.along_px * (1 / handle.along_px.length());
  const double ratio =
      handle.across_px.length() / (kind == CovarianceKind::spherical ? handle.along_px : along).length();
  const Vec2 across = Vec2{-along.y, along.x} * std::max(ratio, 1e-4);
  const Vec2 unit{plane.x.step / camera.px_per_unit.x, -plane.y.step / camera.px_per_unit.y};
  return {.cluster = handle.cluster,
          .xx = (along.x * along.x + across.x * across.x) * unit.x * unit.x,
          .xy = (along.x * along.y + across.x * across.y) * unit.x * unit.y,
          .yy = (along.y * along.y + across.y * across.y) * unit.y * unit.y};
}

// In a matrix, commands that take places are meant for the pane that they were made in.
void choose_pane(const Pen& pen, const View& view, size_t pane) {
  if (view.shows_matrix() && view.main != pane) pen.issue(cmd::ChoosePane{pane});
}

}  // namespace

void PointerController::update(const Pen& pen, const Gui& gui, std::span<const Scene> scenes,
                               const Workspace& workspace, double now_s) {
  const ImGuiIO& io = ImGui::GetIO();
  const Vec2 px{io.MousePos.x, io.MousePos.y};
  const View& view = workspace.view();
  const Scene* under = nullptr;
  size_t pane_under = 0;
  for (size_t pane = 0; pane < scenes.size(); ++pane) {
    pen.area(pane == 0 ? "plot" : fmt::format("pane {}", pane).c_str(), scenes[pane].camera.plot_px);
    if (ImGui::IsItemHovered()) {
      under = &scenes[pane];
      pane_under = pane;
    }
    if (!ImGui::IsItemActivated()) continue;
    choose_pane(pen, view, pane);
    press(pen, scenes[pane], view.panes[pane].run == RunRole::open, workspace, px, gui.modifiers());
  }
  if (is_brush(workspace.view().tool)) {
    brush(pen, scenes[0], workspace, px, under == scenes.data());
  } else {
    stroke_px_.clear();
  }
  if (gesture_ && gesture_->region) {
    // A frame may be slow, and a lasso must not cut the corners that the pointer went round meanwhile.
    for (const Vec2 passed : gui.pointer_path()) {
      if (passed.x > -1e8) gesture_->region->extend(passed);  // or else it has left the window
    }
    gesture_->region->draw(pen, gesture_->camera.plot_px);
  }
  if (gesture_ && ImGui::IsMousePosValid()) drag(pen, workspace, px);
  if (gesture_ && !io.MouseDown[0]) release(pen, workspace);
  if (under != nullptr && io.MouseWheel != 0 && !gesture_) {
    const double factor = std::pow(1.25, std::clamp(io.MouseWheel, -20.0F, 20.0F));
    choose_pane(pen, view, pane_under);
    pen.issue(cmd::Zoom{factor, place_at(under->camera, *under->plane, px)});
  }
  if (under != nullptr && view.panes[pane_under].run == RunRole::open && !gesture_ && !is_brush(view.tool) &&
      !selects_rows(view.tool)) {
    if (const std::optional<DragHandle> handle =
            handle_at(*under, px)) {  // it lights up, to say that it can be dragged
      const bool is_handle = handle->along_px.length() > 0;
      pen.dot(handle->at_px, is_handle ? 11 : under->disc_radius_px / pen.scale + 6,
              pen.theme.text.faded(0.18F));
      under = nullptr;
    }
  }
  hover_at_rest(pen,
                gesture_ || io.MouseWheel != 0 || workspace.view().tool != Tool::pointer ? nullptr : under,
                pane_under, workspace, px, now_s);
}

void PointerController::press(const Pen& pen, const Scene& scene, bool is_open, const Workspace& workspace,
                              Vec2 px, Modifiers modifiers) {
  gesture_ = Gesture{scene.camera, scene.plane, px, is_open ? handle_at(scene, px) : std::nullopt};
  const Tool tool = is_open || selects_rows(workspace.view().tool) ? workspace.view().tool : Tool::pointer;
  if (selects_rows(tool) || (tool == Tool::pointer && (modifiers.shift || modifiers.control))) {
    const cmd::Combine combine = modifiers.control ? cmd::Combine::subtract
                                 : modifiers.shift ? cmd::Combine::add
                                                   : cmd::Combine::replace;
    gesture_->region.emplace(tool == Tool::box, combine, px);
  } else if (is_brush(tool)) {
    gesture_->finished = true;
    gesture_->brushes = true;
    stroke_px_.clear();
  } else if (tool == Tool::pointer && is_open && scene.plane->is_fitted() && !gesture_->handle &&
             ImGui::IsMouseDoubleClicked(0)) {
    pen.issue(cmd::Probe{});  // the first click of the two has pinned a point
    pen.issue(cmd::AddCluster{place_at(scene.camera, *scene.plane, px)});
    gesture_->finished = true;
  }
}

void PointerController::drag(const Pen& pen, const Workspace& workspace, Vec2 px) {
  Gesture& gesture = *gesture_;
  const Plane& plane = *gesture.plane;
  gesture.finished = gesture.finished || (gesture.draft && !workspace.view_state().draft());
  const Vec2 offset = px - gesture.pressed_px;
  gesture.moved = gesture.moved || offset.length() > pen.px(kSlack);
  if (gesture.finished || !gesture.moved || gesture.region) return;
  if (!plane.is_fitted()) gesture.handle.reset();  // a centroid can be clicked there, but not moved
  if (!gesture.handle) {
    const Vec2 scale = gesture.camera.px_per_unit;
    if (offset.length() > 0)
      pen.issue(cmd::Pan{{-offset.x / scale.x * plane.x.step, offset.y / scale.y * plane.y.step}});
    gesture.pressed_px = px;
    return;
  }
  const DragHandle& handle = *gesture.handle;
  cmd::Drag edit = cmd::MoveMean{handle.cluster, place_at(gesture.camera, plane, handle.at_px + offset)};
  if (handle.along_px.length() > 0)
    edit = reshaping(handle, handle.at_px + offset, gesture.camera, plane,
                     workspace.player().step()->settings->covariance);
  if (std::exchange(gesture.draft, edit) != edit) pen.issue(cmd::Draft{edit});
}

void PointerController::release(const Pen& pen, const Workspace& workspace) {
  const Gesture gesture = *std::exchange(gesture_, std::nullopt);
  // The plane may have changed under the gesture, and its places would then mean others.
  if (gesture.finished || gesture.plane != workspace.view().main_pane().plane) return;
  if (gesture.region) {
    if (const std::optional<Command> command = gesture.region->command(gesture.camera, *gesture.plane))
      pen.issue(*command);
  } else if (gesture.draft) {
    std::visit([&](const auto& edit) { pen.issue(edit); }, *gesture.draft);
  } else if (gesture.handle && workspace.view().tool == Tool::merge) {
    pen.issue(cmd::Merge{.other = gesture.handle->cluster});
  } else if (gesture.handle) {
    pen.issue(cmd::Select{gesture.handle->cluster});
  } else if (!gesture.moved && workspace.view().tool == Tool::place) {
    pen.issue(cmd::PlaceCentroid{place_at(gesture.camera, *gesture.plane, gesture.pressed_px)});
  } else if (!gesture.moved) {
    pen.issue(cmd::Pick{area_around(pen, gesture.camera, *gesture.plane, gesture.pressed_px)});
  }
}

void PointerController::brush(const Pen& pen, const Scene& scene, const Workspace& workspace, Vec2 px,
                              bool hovered) {
  const Tool tool = workspace.view().tool;
  const Plane& plane = *scene.plane;
  const auto dab = [&](Vec2 at, int count) {
    for (int i = 0; i < (tool == Tool::spray ? count : 1); ++i) {
      const std::array<double, 2> z = normal_pair(Random(0), sprayed_++);
      stroke_px_.push_back(tool == Tool::spray ? at + Vec2{z[0], z[1]} * (pen.px(kBrushRadius) / 2) : at);
    }
  };
  if (gesture_ && gesture_->brushes) {
    Vec2& last = gesture_->pressed_px;
    if (stroke_px_.empty()) dab(last, 12);
    const double spacing = pen.px(5);
    while (tool != Tool::dot && scene.camera.plot_px.contains(px) && (px - last).length() >= spacing) {
      last = last + (px - last) * (spacing / (px - last).length());
      dab(last, 1);
    }
    if (!ImGui::GetIO().MouseDown[0]) {
      std::vector<cmd::Place> places;
      places.reserve(stroke_px_.size());
      for (const Vec2 at : stroke_px_) places.push_back(place_at(scene.camera, plane, at));
      if (tool == Tool::erase) {
        pen.issue(cmd::Erase{lengths_of(scene.camera, plane, pen.px(kBrushRadius)), std::move(places)});
      } else {
        pen.issue(cmd::AddPoints{std::move(places)});
      }
    }
  } else if (!workspace.tasks().busy(TaskKind::load) && workspace.rasterizer().up_to_date()) {
    stroke_px_.clear();  // the picture has caught up with it
  }
  pen.begin_clip(scene.camera.plot_px);
  for (const Vec2 at : stroke_px_) {
    tool == Tool::erase ? pen.dot(at, kBrushRadius, pen.theme.canvas.faded(0.5F))
                        : pen.dot(at, 3.5F, pen.theme.unassigned);
  }
  if (hovered) pen.ring(px, tool == Tool::dot ? 5 : kBrushRadius, pen.theme.secondary_text);
  pen.end_clip();
}

// A tooltip appears only once the pointer has come to rest, so that tooltips do not flicker as it crosses the
// plot.
void PointerController::hover_at_rest(const Pen& pen, const Scene* scene, size_t pane,
                                      const Workspace& workspace, Vec2 px, double now_s) {
  if (scene == nullptr || (px - resting_px_).length() > pen.px(kSlack)) {
    if (const std::optional<PickRequest>& pick = workspace.view_state().pick(); pick && !pick->from_click)
      pen.issue(cmd::Hover{});
    resting_px_ = px;
    due_s_ = scene != nullptr ? std::optional(now_s + kRestSeconds) : std::nullopt;
  } else if (due_s_ && now_s >= *due_s_) {
    due_s_.reset();
    choose_pane(pen, workspace.view(), pane);
    pen.issue(cmd::Hover{area_around(pen, scene->camera, *scene->plane, px)});
  }
}

}  // namespace kstep
