// The commands that edit the model at the cursor, and so fork the run.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/cluster/edits.h"

namespace kstep {
namespace {

using Place = std::array<double, 2>;  // in the plane

struct Edit {
  Model model;
  std::string words;
  std::optional<size_t> selects;  // a cluster's id
};

double along(const Axis& axis, std::span<const double> point) {
  return std::inner_product(point.begin(), point.end(), axis.weights.begin(), 0.0);
}

// Moves a point within the plane until it is seen at `place`.
std::vector<double> slid_to(std::span<const double> point, const Plane& plane, const Place& place) {
  std::vector<double> slid(point.begin(), point.end());
  const Place way{place[0] - along(plane.x, point), place[1] - along(plane.y, point)};
  for (size_t j = 0; j < slid.size(); ++j) {
    slid[j] += way[0] * plane.x.weights[j] + way[1] * plane.y.weights[j];
    if (!(std::abs(slid[j]) <= kMaxStored))
      throw InputError("that place is over 1e16 typical deviations from the data. Choose a nearer one.");
  }
  return slid;
}

Place place_in(const Command& c, size_t at, const Plane& plane) {
  return {coordinate_on(plane.x, c[at]), coordinate_on(plane.y, c[at + 1])};
}

Edit moved(const Step& step, size_t c, const Plane& plane, const Place& place) {
  const Model& model = *step.model;
  return {with_mean(model, c, slid_to(model.mean(c), plane, place)),
          "moved " + name_of_cluster(model.id(c), step), model.id(c)};
}

Edit added(const Step& step, std::span<const double> mean) {
  Model model = with_cluster(*step.model, mean);
  const size_t id = model.id(model.k() - 1);
  return {std::move(model), "added " + name_of_cluster(id, step), id};
}

// Out of the plane, it lies where the centroid does that looks nearest, so that it has a chance of winning
// rows.
Edit added_at(const Step& step, const Plane& plane, const Place& place) {
  const Model& model = *step.model;
  const auto gap = [&](size_t c) {
    return std::hypot(along(plane.x, model.mean(c)) - place[0], along(plane.y, model.mean(c)) - place[1]);
  };
  size_t nearest = 0;
  for (size_t c = 1; c < model.k(); ++c) nearest = gap(c) < gap(nearest) ? c : nearest;
  return added(step, slid_to(model.mean(nearest), plane, place));
}

// Stretches a component within the plane until its marginal there has the covariance `wanted` (2 × 2).
Edit reshaped(const Step& step, size_t c, const Plane& plane, Matrix wanted) {
  const Model& model = *step.model;
  if (!model.is_mixture()) throw InputError("a k-means cluster has no ellipse. Go on to EM first.");
  const size_t d = model.d;
  const std::array<const Axis*, 2> axes{&plane.x, &plane.y};
  Matrix shown(4);
  for (size_t e = 0; e < 4; ++e)
    shown[e] = model.covariance_along(c, axes[e / 2]->weights, axes[e % 2]->weights);
  if (d == 1) std::tie(wanted[1], wanted[2], wanted[3], shown[3]) = std::tuple(0, 0, 1, 1);
  const std::optional<Matrix> from = cholesky(shown, 2);
  const std::optional<Matrix> to = cholesky(wanted, 2);
  if (!from || !to || !(wanted[0] + wanted[3] < 1e40)) {
    throw InputError(
        "no ellipse has that covariance. Give positive variances within the data's range, and an XY whose "
        "square is below their product.");
  }
  const Matrix inverse = invert_lower(*from, 2);
  Matrix stretch(d * d);
  for (size_t j = 0; j < d; ++j) stretch[j * d + j] = 1;
  for (size_t a = 0; a < 2; ++a) {
    for (size_t b = 0; b < 2; ++b) {
      const double gain = (*to)[a * 2] * inverse[b] + (*to)[a * 2 + 1] * inverse[2 + b] - (a == b ? 1 : 0);
      for (size_t e = 0; e < d * d; ++e)
        stretch[e] += gain * axes[a]->weights[e / d] * axes[b]->weights[e % d];
    }
  }
  return {with_stretch(model, c, stretch, step.settings->covariance == CovarianceKind::tied),
          "reshaped " + name_of_cluster(model.id(c), step), model.id(c)};
}

// Of the commands that a drag gives.
Edit dragged(const Workspace& w, const Command& c) {
  const Step& step = *w.player().step();
  const Plane& plane = *w.view().plane;
  if (c[0] == "move") return moved(step, cluster_in(c, 1, w), plane, place_in(c, 2, plane));
  const auto entry = [&](size_t at, const Axis& a, const Axis& b) {
    return parse_number("a covariance", c[at], -INFINITY, INFINITY) / a.step / b.step;
  };
  const double xy = entry(3, plane.x, plane.y);
  return reshaped(step, cluster_in(c, 1, w), plane,
                  {entry(2, plane.x, plane.x), xy, xy, entry(4, plane.y, plane.y)});
}

}  // namespace

// A struct only so that the workspace can let all of them in at once.
struct EditCommands {
  static void apply(Workspace& w, const Edit& edit) {
    w.change(with_edit(w.player_.selection(), edit.model, edit.words));
    w.hand_made_ = true;
    if (!edit.selects) return w.deselect();
    w.view_.selected = edit.selects;
    w.view_.hidden.erase(*edit.selects);
  }

  // For an edit that takes a pass. Commands that are given meanwhile wait for it.
  static void apply_later(Workspace& w, std::function<Edit(const Step&, Fitter&)> make) {
    w.player_.pause();
    w.loader_.submit([&w, dataset = w.job()->dataset, step = w.player_.step(),
                      make = std::move(make)](const Worker::Context& context) {
      context.progress.begin("Finding a place");
      ComputeContext compute(dataset);
      Fitter fitter = compute.fitter(context.progress);
      context.reply([&w, edit = make(*step, fitter)] { apply(w, edit); });
    });
  }

  static void draft(Workspace& w, const Command& c) {
    if (c.size() == 1) return;  // as every command for the run does, it has ended the draft
    const Command inner(c.begin() + 1, c.end());
    parse_choice("a draft", inner[0], {"move", "shape"});
    find_command(inner);
    w.player_.pause();
    Edit edit = dragged(w, inner);
    Step step = *draft_edit(w.player_.selection(), std::move(edit.model), edit.words);
    step.phase = Phase::edit;  // even at a start, the points show what they would make of it
    step.labelling = step.model;
    w.draft_ = std::make_shared<Step>(std::move(step));
    w.view_.selected = edit.selects;
  }

  // By hundredths of the view.
  static void nudge(Workspace& w, const Command& c) {
    const Step& step = *w.player_.step();
    const Plane& plane = *w.view_.plane;
    const size_t cluster = cluster_in({}, 0, w);
    const auto shifted = [&](const Axis& axis, size_t at) {
      return along(axis, step.model->mean(cluster)) +
             parse_number("a distance", c[at], -1000, 1000) / 100 * (axis.high - axis.low) / w.view_.zoom;
    };
    apply(w, moved(step, cluster, plane, {shifted(plane.x, 1), shifted(plane.y, 2)}));
  }

  static void widen(Workspace& w, const Command& c) {
    const Step& step = *w.player_.step();
    const Plane& plane = *w.view_.plane;
    const size_t cluster = cluster_in({}, 0, w);
    const double x = parse_number("a factor", c[1], 1e-6, 1e6);
    const double y = parse_number("a factor", c.back(), 1e-6, 1e6);
    const auto now = [&](const Axis& a, const Axis& b) {
      return step.model->is_mixture() ? step.model->covariance_along(cluster, a.weights, b.weights) : 0;
    };
    const double xy = x * y * now(plane.x, plane.y);
    apply(w, reshaped(step, cluster, plane,
                      {x * x * now(plane.x, plane.x), xy, xy, y * y * now(plane.y, plane.y)}));
  }

  static void add(Workspace& w, const Command& c) {
    require_usage(c.size() != 2, c);
    if (c.size() == 3)
      return apply(w, added_at(*w.player_.step(), *w.view_.plane, place_in(c, 1, *w.view_.plane)));
    apply_later(w, [](const Step& step, Fitter& fitter) {
      const std::unique_ptr<MinDistances> min_distances = fitter.backend.min_distances();
      min_distances->measure(step.model->centres(), step.model->centres());
      const std::vector<uint32_t> farthest = min_distances->winners(WeightedSampler{}, 1);
      if (farthest.empty())
        throw InputError("every row has a centroid on it already. To add one all the same, give its place.");
      return added(step, fitter.data.exact_point(farthest[0]));
    });
  }

  // The first after `tool place` begins a new start, and each further one adds to it.
  static void place(Workspace& w, const Command& c) {
    const Plane& plane = *w.view_.plane;
    const bool begins = w.view_.blank == Blank::centres || w.view_.tool != Tool::place;
    w.player_.seek({0});
    Model model{w.job()->data().d()};
    for (const Feature& feature : w.job()->data().features()) model.means.push_back(feature.mean);
    const std::vector<double> mean = slid_to(model.means, plane, place_in(c, 1, plane));
    apply(w, {begins ? with_mean(model, 0, mean) : with_cluster(*w.player_.step()->model, mean),
              "placed by hand"});
    w.use_tool(Tool::place);
  }

  static void split(Workspace& w, const Command& c) {
    apply_later(w, [cluster = cluster_in(c, 1, w)](Step step, Fitter& fitter) {
      step.labelling = step.model;
      const size_t id = step.model->id(cluster);
      return Edit{with_split(*step.model, cluster, covariance_of(cluster, step, fitter)),
                  "split " + name_of_cluster(id, step), id};
    });
  }

  static void remove(Workspace& w, const Command& c) {
    const Step& step = *w.player_.step();
    const size_t cluster = cluster_in(c, 1, w);
    apply(w, {without_cluster(*step.model, cluster),
              "deleted " + name_of_cluster(step.model->id(cluster), step)});
  }

  static void freeze(Workspace& w, const Command& c) {
    const Step& step = *w.player_.step();
    const size_t cluster = cluster_in(c, 1, w);
    const size_t id = step.model->id(cluster);
    const bool frozen = !step.model->frozen(cluster);
    apply(w, {with_frozen(*step.model, cluster, frozen),
              (frozen ? "froze " : "released ") + name_of_cluster(id, step), id});
  }

  static void retrace(Workspace& w, std::vector<RunSelection>& from, std::vector<RunSelection>& to,
                      const char* verb) {
    if (from.empty()) {
      w.notice_ = fmt::format("There is nothing to {}", verb);
      return;
    }
    to.push_back(w.player_.selection());
    ++w.changes_;
    w.select_run(std::move(from.back()));
    from.pop_back();
    if (w.player_.step()->phase == Phase::edit) w.player_.move(1);
  }

  static std::vector<CommandSpec> table() {
    using W = Workspace&;
    using C = const Command&;
    return {
        {"move", "CLUSTER X Y", 3, 3, Scope::run, [](W w, C c) { apply(w, dragged(w, c)); }},
        {"shape", "CLUSTER XX XY YY", 4, 4, Scope::run, [](W w, C c) { apply(w, dragged(w, c)); }},
        {"draft", "[move …|shape …]", 0, 5, Scope::run, draft},
        {"nudge", "DX DY", 2, 2, Scope::run, nudge},
        {"widen", "FACTOR [Y-FACTOR]", 1, 2, Scope::run, widen},
        {"add", "[X Y]", 0, 2, Scope::run, add},
        {"place", "X Y", 2, 2, Scope::run, place},
        {"split", "[CLUSTER]", 0, 1, Scope::run, split},
        {"delete", "[CLUSTER]", 0, 1, Scope::run, remove},
        {"freeze", "[CLUSTER]", 0, 1, Scope::run, freeze},
        {"undo", "", 0, 0, Scope::run, [](W w, C) { retrace(w, w.undone_to_, w.redone_to_, "undo"); }},
        {"redo", "", 0, 0, Scope::run, [](W w, C) { retrace(w, w.redone_to_, w.undone_to_, "redo"); }},
    };
  }
};

std::vector<CommandSpec> edit_commands() { return EditCommands::table(); }

}  // namespace kstep
