// The commands that edit the model at the cursor, and so fork the run.
#include <fmt/format.h>

#include "app/document/forks.h"
#include "app/document/plane_edits.h"
#include "app/workspace/handlers/handlers.h"
#include "engine/analysis/step_words.h"
#include "engine/base/text.h"
#include "engine/cluster/edits.h"
#include "engine/cluster/posterior.h"

namespace kstep {
namespace {

const Step& step_of(const Workspace& workspace) { return *workspace.player().step(); }

void commit_edit(Workspace& workspace, const Edit& edit) {
  workspace.commit(with_edit(workspace.player().selection(), edit.model, edit.words));
  if (!edit.selects) return workspace.view_state().deselect();
  View& view = workspace.view_state().view();
  view.selected = edit.selects;
  view.hidden.erase(*edit.selects);
}

// For an edit that takes a pass over the points. Commands that are given meanwhile wait for it.
void commit_edit_later(Workspace& workspace, std::function<Edit(const Step&, FitContext&)> make) {
  workspace.loader().start([&workspace, dataset = workspace.job()->dataset, step = workspace.player().step(),
                            make = std::move(make)](const Worker::Context& context) {
    context.progress.begin("Finding a place");
    ComputeContext compute(dataset);
    FitContext fit_context = compute.fit_context(context.progress);
    context.reply([&workspace, edit = make(*step, fit_context)] { commit_edit(workspace, edit); });
  });
}

Edit edit_of(const Workspace& workspace, const cmd::MoveMean& move) {
  const Plane& plane = editable_plane(workspace);
  return move_mean(step_of(workspace), cluster_index(workspace, move.cluster), plane,
                   plane.coordinates_of(move.place));
}

Edit edit_of(const Workspace& workspace, const cmd::SetCovariance& set) {
  const Plane& plane = editable_plane(workspace);
  const double xy = set.xy / plane.x.step / plane.y.step;
  return set_covariance(step_of(workspace), cluster_index(workspace, set.cluster), plane,
                        {set.xx / plane.x.step / plane.x.step, xy, xy, set.yy / plane.y.step / plane.y.step});
}

void apply(Workspace& workspace, const cmd::MoveMean& move) {
  commit_edit(workspace, edit_of(workspace, move));
}
void apply(Workspace& workspace, const cmd::SetCovariance& set) {
  commit_edit(workspace, edit_of(workspace, set));
}

void apply(Workspace& workspace, const cmd::Draft& draft) {
  if (!draft.edit) return;  // like every command that needs the run, it has already ended the draft
  workspace.player().pause();
  Edit edit = std::visit([&](const auto& drag) { return edit_of(workspace, drag); }, *draft.edit);
  Step step = *draft_edit(workspace.player().selection(), std::move(edit.model), edit.words);
  // Even at a start, the points show the clusters that they would be assigned.
  step.phase = Phase::edit;
  step.labelling = step.model;
  workspace.view_state().set_draft(std::make_shared<Step>(std::move(step)));
  workspace.view_state().view().selected = edit.selects;
}

void apply(Workspace& workspace, const cmd::NudgeMean& nudge) {
  const Plane& plane = editable_plane(workspace);
  const size_t c = cluster_index(workspace, std::nullopt);
  const double zoom = workspace.view().main_pane().camera.zoom;
  PlanePoint place = seen_in(plane, step_of(workspace).model->mean(c));
  place[0] += nudge.percent_of_view[0] / 100 * (plane.x.high - plane.x.low) / zoom;
  place[1] += nudge.percent_of_view[1] / 100 * (plane.y.high - plane.y.low) / zoom;
  commit_edit(workspace, move_mean(step_of(workspace), c, plane, place));
}

void apply(Workspace& workspace, const cmd::ScaleEllipse& widen) {
  const size_t c = cluster_index(workspace, std::nullopt);
  const Matrix now = covariance_in(editable_plane(workspace), *step_of(workspace).model, c);
  const auto [x, y] = widen.factors;
  const double xy = x * y * now[1];
  commit_edit(workspace, set_covariance(step_of(workspace), c, editable_plane(workspace),
                                        {x * x * now[0], xy, xy, y * y * now[3]}));
}

void apply(Workspace& workspace, const cmd::AddCluster& add) {
  if (add.place) {
    const Plane& plane = editable_plane(workspace);
    return commit_edit(workspace,
                       add_cluster_at(step_of(workspace), plane, plane.coordinates_of(*add.place)));
  }
  commit_edit_later(workspace, [](const Step& step, FitContext& fit_context) {
    const std::unique_ptr<MinDistances> distances = fit_context.backend.min_distances();
    distances->measure(step.model->centres(), step.model->centres());
    const std::vector<uint32_t> farthest = distances->sample_points(WeightedSampler{}, 1);
    if (farthest.empty())
      throw InputError("every row has a centroid on it already. To add one all the same, give its place.");
    return add_cluster(step, fit_context.data.exact_point(farthest[0]));
  });
}

// The first after `tool place` begins a new start, and each further one adds to that start.
void apply(Workspace& workspace, const cmd::PlaceCentroid& place) {
  const View& view = workspace.view();
  const bool begins = view.blank == Blank::centres || view.tool != Tool::place;
  const Dataset& data = workspace.job()->data();
  Model lone{data.d()};
  for (const Feature& feature : data.features()) lone.means.push_back(feature.mean);
  const Plane& plane = editable_plane(workspace);
  lone.means = moved_to(lone.means, plane, plane.coordinates_of(place.place));
  if (const std::optional<double>& circles = workspace.job()->options.circles)
    lone = with_circles(lone, *circles, data);
  workspace.player().seek({0});
  commit_edit(workspace,
              {begins ? lone : with_cluster(*step_of(workspace).model, lone.means), "placed by hand"});
  if (begins) workspace.player().selection().run->cluster_names.clear();  // of the run that was just made
  workspace.view_state().set_tool(Tool::place);
}

void apply(Workspace& workspace, const cmd::Split& split) {
  commit_edit_later(workspace,
                    [c = cluster_index(workspace, split.cluster)](Step step, FitContext& fit_context) {
                      step.labelling = step.model;
                      const size_t id = step.model->id(c);
                      return Edit{with_split(*step.model, c, covariance_of(c, step, fit_context)),
                                  "split " + name_of_cluster(id, step), id};
                    });
}

void apply(Workspace& workspace, const cmd::Delete& command) {
  const Step& step = step_of(workspace);
  const size_t c = cluster_index(workspace, command.cluster);
  commit_edit(workspace,
              {without_cluster(*step.model, c), "deleted " + name_of_cluster(step.model->id(c), step)});
}

// The first cluster stays, unless only the other is frozen.
void apply(Workspace& workspace, const cmd::Merge& merge) {
  const Step& step = step_of(workspace);
  const Model& model = *step.model;
  size_t stays = cluster_index(workspace, merge.cluster);
  if (model.k() == 1) throw InputError("there is no other cluster to merge it with. Add another first.");
  const Model others = without_cluster(model, stays);
  size_t goes = cluster_index(
      workspace, merge.other ? *merge.other : others.id(nearest_mean(model.mean(stays), others)));
  if (goes == stays) throw InputError("a cluster cannot be merged with itself. Choose another.");
  if (model.frozen(goes) && !model.frozen(stays)) std::swap(goes, stays);
  const std::vector<double> sizes =
      step.sums ? std::vector<double>(step.sums->sizes.begin(), step.sums->sizes.end())
                : std::vector<double>();
  commit_edit(workspace,
              {with_merge(model, goes, stays, sizes),
               fmt::format("merged {} into {}", name_of_cluster(model.id(goes), step), model.id(stays)),
               model.id(stays)});
}

void apply(Workspace& workspace, const cmd::Freeze& freeze) {
  const Step& step = step_of(workspace);
  const size_t c = cluster_index(workspace, freeze.cluster);
  const size_t id = step.model->id(c);
  const bool frozen = !step.model->frozen(c);
  commit_edit(workspace, {with_frozen(*step.model, c, frozen),
                          (frozen ? "froze " : "released ") + name_of_cluster(id, step), id});
}

}  // namespace

const Plane& editable_plane(const Workspace& workspace) {
  const Plane& plane = workspace.view().main_plane();
  if (!plane.is_fitted()) {
    throw InputError(
        fmt::format("column {} is not fitted, so a centroid has no place along it. Choose fitted columns as "
                    "the axes first.",
                    quote((plane.x.unfitted ? plane.x : plane.y).title)));
  }
  return plane;
}

void handle(Workspace& workspace, const EditCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
