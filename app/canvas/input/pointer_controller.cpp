// Turns what the pointer does in the plot into commands.
#include "app/canvas/input/pointer_controller.h"

#include <algorithm>

#include "app/canvas/gui/pen.h"
#include "engine/base/text.h"
#include "engine/formats/builtin/generators.h"

namespace kstep {
namespace {

constexpr double kRestSeconds = 0.3;
constexpr float kBrushRadius = 24;
constexpr float kSlack = 4;  // a pointer that moves less has not moved

Command at_place(Command command, const Camera& camera, const Plane& plane, Vec2 px) {
  const Vec2 at = camera.plane_from_px(px);
  command.insert(command.end(), {shortest(plane.x.origin + plane.x.step * at.x),
                                 shortest(plane.y.origin + plane.y.step * at.y)});
  return command;
}

Command aimed_at(const char* verb, const Pen& pen, const Camera& camera, const Plane& plane, Vec2 px) {
  Command command = at_place({verb}, camera, plane, px);
  command.insert(command.end(), {shortest(pen.px(9) / camera.px_per_unit.x * plane.x.step),
                                 shortest(pen.px(9) / camera.px_per_unit.y * plane.y.step)});
  return command;
}

// Handles come first, and of discs the one that is drawn on top.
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
Command reshaping(const DragHandle& handle, Vec2 px, const Camera& camera, const Plane& plane,
                  CovarianceKind kind) {
  Vec2 along = (px - handle.centre_px) * (1 / kMostMassRadius);
  if (is_diagonal(kind) || plane.y.column == kStripAxis)
    along = handle.along_px * (along.dot(handle.along_px) / handle.along_px.dot(handle.along_px));
  if (along.length() < 1) along = handle.along_px * (1 / handle.along_px.length());
  const double ratio =
      handle.across_px.length() / (kind == CovarianceKind::spherical ? handle.along_px : along).length();
  const Vec2 across = Vec2{-along.y, along.x} * std::max(ratio, 1e-4);
  const Vec2 unit{plane.x.step / camera.px_per_unit.x, -plane.y.step / camera.px_per_unit.y};
  return {"shape", std::to_string(handle.cluster),
          shortest((along.x * along.x + across.x * across.x) * unit.x * unit.x),
          shortest((along.x * along.y + across.x * across.y) * unit.x * unit.y),
          shortest((along.y * along.y + across.y * across.y) * unit.y * unit.y)};
}

}  // namespace

void PointerController::update(const Pen& pen, std::span<const Scene> scenes, const Workspace& workspace,
                               double now_s) {
  const ImGuiIO& io = ImGui::GetIO();
  const Vec2 px{io.MousePos.x, io.MousePos.y};
  const Scene* under = nullptr;
  for (const Scene& scene : scenes) {
    const bool is_open = &scene == scenes.data();
    pen.area(is_open ? "plot" : "rival", scene.camera.plot_px);
    if (ImGui::IsItemHovered()) under = &scene;
    if (ImGui::IsItemActivated()) press(pen, scene, is_open, workspace, px);
  }
  if (workspace.view().tool > Tool::place) {
    brush(pen, scenes[0], workspace, px, under == scenes.data());
  } else {
    stroke_px_.clear();
  }
  if (gesture_ && ImGui::IsMousePosValid()) drag(pen, workspace, px);
  if (gesture_ && !io.MouseDown[0]) release(pen, workspace);
  if (under != nullptr && io.MouseWheel != 0 && !gesture_) {
    const double factor = std::pow(1.25, std::clamp(io.MouseWheel, -20.0F, 20.0F));
    pen.issue(at_place({"zoom", shortest(factor)}, under->camera, *under->plane, px));
  }
  if (under == scenes.data() && !gesture_ && workspace.view().tool <= Tool::place) {
    if (const std::optional<DragHandle> handle =
            handle_at(*under, px)) {  // it lights up, to say that it can be dragged
      const bool is_handle = handle->along_px.length() > 0;
      pen.dot(handle->at_px, is_handle ? 11 : under->disc_radius_px / pen.scale + 6,
              pen.theme.text.faded(0.18F));
      under = nullptr;
    }
  }
  rest(pen, gesture_ || io.MouseWheel != 0 || workspace.view().tool != Tool::pointer ? nullptr : under,
       workspace, px, now_s);
}

void PointerController::press(const Pen& pen, const Scene& scene, bool editable, const Workspace& workspace,
                              Vec2 px) {
  gesture_ = Gesture{scene.camera, px, editable ? handle_at(scene, px) : std::nullopt};
  const Tool tool = editable ? workspace.view().tool : Tool::pointer;
  if (tool > Tool::place) {
    gesture_->spent = gesture_->brushes = true;
    stroke_px_.clear();
  } else if (tool == Tool::pointer && editable && !gesture_->handle && ImGui::IsMouseDoubleClicked(0)) {
    pen.issue({"probe", "none"});  // which the first click asked for
    pen.issue(at_place({"add"}, scene.camera, *workspace.view().plane, px));
    gesture_->spent = true;
  }
}

void PointerController::drag(const Pen& pen, const Workspace& workspace, Vec2 px) {
  Gesture& gesture = *gesture_;
  const Plane& plane = *workspace.view().plane;
  gesture.spent = gesture.spent || (!gesture.draft.empty() && !workspace.drafting());
  const Vec2 way = px - gesture.pressed_px;
  gesture.moved = gesture.moved || way.length() > pen.px(kSlack);
  if (gesture.spent || !gesture.moved) return;
  if (!gesture.handle) {
    const Vec2 scale = gesture.camera.px_per_unit;
    if (way.length() > 0)
      pen.issue({"pan", shortest(-way.x / scale.x * plane.x.step), shortest(way.y / scale.y * plane.y.step)});
    gesture.pressed_px = px;
    return;
  }
  const DragHandle& handle = *gesture.handle;
  Command edit = handle.along_px.length() > 0 ? reshaping(handle, handle.at_px + way, gesture.camera, plane,
                                                          workspace.job()->plan.settings->covariance)
                                              : at_place({"move", std::to_string(handle.cluster)},
                                                         gesture.camera, plane, handle.at_px + way);
  if (std::exchange(gesture.draft, edit) == edit) return;
  edit.insert(edit.begin(), "draft");
  pen.issue(edit);
}

void PointerController::release(const Pen& pen, const Workspace& workspace) {
  const Gesture gesture = *std::exchange(gesture_, std::nullopt);
  if (gesture.spent) return;
  if (!gesture.draft.empty()) {
    pen.issue(gesture.draft);
  } else if (gesture.handle) {
    pen.issue({"select", std::to_string(gesture.handle->cluster)});
  } else if (!gesture.moved && workspace.view().tool == Tool::place) {
    pen.issue(at_place({"place"}, gesture.camera, *workspace.view().plane, gesture.pressed_px));
  } else if (!gesture.moved) {
    pen.issue(aimed_at("pick", pen, gesture.camera, *workspace.view().plane, gesture.pressed_px));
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
      dab(last = last + (px - last) * (spacing / (px - last).length()), 1);
    }
    if (!ImGui::GetIO().MouseDown[0]) {
      const Vec2 radii{pen.px(kBrushRadius) / scene.camera.px_per_unit.x * plane.x.step,
                       pen.px(kBrushRadius) / scene.camera.px_per_unit.y * plane.y.step};
      Command command =
          tool == Tool::erase ? Command{"erase", shortest(radii.x), shortest(radii.y)} : Command{"dot"};
      for (const Vec2 at : stroke_px_) command = at_place(std::move(command), scene.camera, plane, at);
      pen.issue(std::move(command));
    }
  } else if (!workspace.loading() && workspace.rasterizer().up_to_date()) {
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

// Only a pointer that comes to rest asks, so that cards do not flicker as it crosses the plot.
void PointerController::rest(const Pen& pen, const Scene* scene, const Workspace& workspace, Vec2 px,
                             double now_s) {
  if (scene == nullptr || (px - resting_px_).length() > pen.px(kSlack)) {
    if (workspace.hovering()) pen.issue({"hover"});
    resting_px_ = px;
    due_s_ = scene != nullptr ? std::optional(now_s + kRestSeconds) : std::nullopt;
  } else if (due_s_ && now_s >= *due_s_) {
    due_s_.reset();
    pen.issue(aimed_at("hover", pen, scene->camera, *workspace.view().plane, px));
  }
}

}  // namespace kstep
