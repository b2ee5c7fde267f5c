// The commands that choose which clusters and which point are shown and explained.
#include <fmt/format.h>

#include <algorithm>

#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

size_t id_of(const Workspace& workspace, cmd::ClusterId cluster) {
  return workspace.player().step()->model->id(cluster_index(workspace, cluster));
}

// An earlier click that is still being answered must not undo this choice.
void select(Workspace& workspace, size_t id) {
  ViewState& state = workspace.view_state();
  state.view().selected = id;
  if (state.pick() && state.pick()->from_click) state.set_pick(std::nullopt);
}

void apply(Workspace& workspace, const cmd::Select& command) {
  select(workspace, id_of(workspace, command.cluster));
}

void apply(Workspace& workspace, const cmd::SelectNeighbour& command) {
  const Model& model = *workspace.player().step()->model;
  const size_t k = model.k();
  const bool next = command.direction == cmd::Direction::next;
  const size_t from = model.index_of(workspace.view().selected.value_or(SIZE_MAX)).value_or(next ? k - 1 : 0);
  select(workspace, model.id((from + (next ? 1 : k - 1)) % k));
}

void apply(Workspace& workspace, const cmd::Deselect& /*command*/) { workspace.view_state().deselect(); }

void apply(Workspace& workspace, const cmd::Solo& solo) {
  View& view = workspace.view_state().view();
  // With no cluster given or selected, it ends the solo.
  const size_t id =
      !solo.cluster && view.solo && !view.selected ? *view.solo : id_of(workspace, solo.cluster);
  view.solo = view.solo == id ? std::nullopt : std::optional(id);
}

void apply(Workspace& workspace, const cmd::Hide& hide) {
  View& view = workspace.view_state().view();
  const size_t id = id_of(workspace, hide.cluster);
  if (view.hidden.erase(id) == 0) view.hidden.insert(id);
  view.solo.reset();
}

void apply(Workspace& workspace, const cmd::ShowAllClusters& /*command*/) {
  View& view = workspace.view_state().view();
  view.hidden.clear();
  view.solo.reset();
}

void apply(Workspace& workspace, const cmd::RingRows& ring) {
  View& view = workspace.view_state().view();
  const bool on = cmd::is_on(ring.change, view.rings_members);
  if (on) cluster_index(workspace, std::nullopt);
  view.rings_members = on;
}

void apply(Workspace& workspace, const cmd::Probe& probe) {
  if (probe.row) require_point(*probe.row, workspace.job()->data());
  workspace.view_state().view().probe = probe.row;
  workspace.view_state().set_pick(std::nullopt);
}

// A small viewport that covers the area.
Viewport window_on(const Pane& pane, const cmd::PickArea& area) {
  constexpr uint32_t kBins = 32;
  Viewport window{.plane = pane.plane, .width = kBins, .height = kBins};
  for (size_t i = 0; i < 2; ++i) {
    const Axis& axis = i == 0 ? pane.plane->x : pane.plane->y;
    const double middle = std::clamp(axis.coordinate_of(area.centre[i]), -4 * kMaxStored, 4 * kMaxStored);
    const double asked =
        area.radii ? (*area.radii)[i] / std::abs(axis.step) : (axis.high - axis.low) / pane.camera.zoom / 50;
    const double radius =
        std::clamp(asked, 1e-7 * std::abs(middle) + 1e-30, 1e30);  // what float32 can resolve
    window.origin[i] = static_cast<float>(middle - radius);
    window.bins_per_unit[i] = static_cast<float>(kBins / (2 * radius));
  }
  return window;
}

void apply(Workspace& workspace, const cmd::Pick& pick) {
  workspace.view_state().set_pick(PickRequest{window_on(workspace.view().main_pane(), pick.area), true});
}

void apply(Workspace& workspace, const cmd::Hover& hover) {
  ViewState& state = workspace.view_state();
  if (state.pick() && state.pick()->from_click) return;  // a click is still being answered
  state.set_pick(hover.area
                     ? std::optional(PickRequest{window_on(state.view().main_pane(), *hover.area), false})
                     : std::nullopt);
}

}  // namespace

size_t cluster_index(const Workspace& workspace, cmd::ClusterId cluster) {
  const std::optional<size_t> id = cluster ? cluster : workspace.view().selected;
  if (!id) throw InputError("no cluster is selected. Click a centroid, or press N, first.");
  const Model& model = *workspace.player().step()->model;
  if (const std::optional<size_t> c = model.index_of(*id)) return *c;
  throw InputError(fmt::format("there is no cluster {} at this step. The first is {} and the last {}.", *id,
                               model.id(0), model.id(model.k() - 1)));
}

void handle(Workspace& workspace, const SelectionCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
