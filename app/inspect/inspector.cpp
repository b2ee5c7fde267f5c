// Works out, in the background, all that explains the present step.
#include "app/inspect/inspector.h"

#include <bit>

#include "engine/algorithms/algorithm.h"
#include "engine/analysis/bound_along_line.h"
#include "engine/analysis/classes.h"
#include "engine/analysis/matching.h"

namespace kstep {
namespace {

constexpr size_t kMostScores = 4;

const ModelPtr& covariance_model(const Step& step) {
  return step.model->is_mixture() ? step.model : step.scoring_model();
}

template <typename A, typename B>
std::optional<std::pair<A, B>> pair_question_if(bool asked, const std::optional<A>& a, const B& b) {
  return asked && a ? std::optional(std::pair(*a, b)) : std::nullopt;
}

LabelHistory extended(LabelHistory label_history, const std::vector<StepPtr>& steps, const Dataset& data,
                      Progress& progress) {
  for (size_t at = label_history.covered; at < steps.size(); ++at) {
    progress.check();
    const ModelPtr& labelling = steps[at]->labelling;
    if (!labelling || labelling == steps[at - 1]->labelling) continue;
    const size_t cluster = cluster_of(label_history.point, *labelling, data);
    if (label_history.stays.empty() || label_history.stays.back().cluster != cluster)
      label_history.stays.push_back({at, cluster});
  }
  label_history.covered = steps.size();
  label_history.tip = steps.back();
  return label_history;
}

ClusterShape shape_at(size_t cluster, size_t position, const Step& step, FitContext& fit_context) {
  ClusterShape shape{cluster, position, covariance_model(step),
                     covariance_of(step.model->index_of(cluster).value(), step, fit_context)};
  shape.eigenvalues = eigenvalues_of(shape.covariance, fit_context.data);
  return shape;
}

// The cluster's eigenvalues at as many steps as there is time for. Their spacing is a power of two, so that
// most stay the same as a run grows.
std::vector<ClusterShape> shapes_along(size_t cluster, const std::vector<StepPtr>& steps,
                                       const std::vector<ClusterShape>& earlier, FitContext& fit_context) {
  const uint64_t d = fit_context.data.d();
  const uint64_t cost =
      d * d * std::max(d, fit_context.data.n() * (steps.front()->model->is_mixture() ? 0 : 1));
  const size_t most = std::clamp<uint64_t>(1000000000 / cost, 4, 128);
  const size_t stride = std::bit_ceil(steps.size() / most + 1);
  fit_context.progress.begin("Measuring the cluster's shape");
  std::vector<ClusterShape> shapes;
  for (size_t at = 0; at < steps.size(); ++at) {
    const Step& step = *steps[at];
    const ModelPtr& model = covariance_model(step);
    if ((at % stride != 0 && at + 1 != steps.size()) || !step.model->index_of(cluster) ||
        (!step.labelling && !model->is_mixture()))
      continue;
    const auto alike = [&](const ClusterShape& shape) {
      return shape.model == model && shape.cluster == cluster;
    };
    const auto known = std::ranges::find_if(earlier, alike);
    ClusterShape shape = !shapes.empty() && alike(shapes.back()) ? shapes.back()
                         : known != earlier.end()                ? *known
                                                                 : shape_at(cluster, at, step, fit_context);
    shapes.push_back({cluster, at, model, {}, std::move(shape.eigenvalues)});
  }
  return shapes;
}

Comparison match_clusters(const Model& model, const Model& compared, FitContext fit_context) {
  fit_context.progress.begin("Matching the clusters");
  const Matching matching = best_matching(fit_context.backend.cross(model, compared, fit_context.progress),
                                          model.k(), fit_context.progress);
  Comparison comparison{ColourMap(compared.id(compared.k() - 1) + 1),
                        fit_context.data.n() - matching.agreeing};
  size_t spare = 0;
  for (size_t c = 0; c < compared.k(); ++c) {
    while (model.index_of(spare)) ++spare;
    const std::optional<size_t>& partner = matching.partners[c];
    comparison.colour_map[compared.id(c)] = static_cast<uint16_t>(partner ? model.id(*partner) : spare++);
  }
  return comparison;
}

}  // namespace

void Inspector::follow(const Player& player, const StepPtr& step, const View& view,
                       const std::optional<PickRequest>& pick) {
  follow_point(player, step, view, pick);
  follow_cluster(player, step, view);
  follow_comparisons(player, step, view);
  follow_likelihood(player);
  follow_bound(player, view);
}

void Inspector::follow_point(const Player& player, const StepPtr& step, const View& view,
                             const std::optional<PickRequest>& pick) {
  const std::shared_ptr<const DeviceDataset>& dataset = player.run().job->dataset;
  ClusterColours colours = pick ? cluster_colours_of(step->labelling, view, {}) : ClusterColours();
  if (!colours.hides_any()) colours = {};  // so that the answer lasts from step to step
  picked_.ask(dataset, pair_question_if(true, pick, colours), [&] {
    return [window = pick->window, colours](ComputeContext& compute, Progress& progress) {
      progress.begin("Finding the point");
      return compute.rasterizer().pick(window, colours);
    };
  });

  std::optional<uint32_t> point = picked() != nullptr ? *picked() : std::nullopt;
  if (!point && view.probe && *view.probe < dataset->data.table().rows)
    point = dataset->data.point_of(*view.probe);
  const ModelPtr compared = player.compared() != nullptr ? player.compared()->step()->labelling : nullptr;
  explained_point_.ask(
      dataset, pair_question_if(true, point, std::array{step->scoring_model(), compared}), [&] {
        return [point = *point, model = step->scoring_model(), compared](ComputeContext& compute, Progress&) {
          return ExplainedPoint{
              point, model, explain_point(point, *model, compute.data(), kMostScores),
              compared ? std::optional(cluster_of(point, *compared, compute.data())) : std::nullopt};
        };
      });
  const std::vector<StepPtr>& steps = player.steps();
  label_history_.ask(dataset, pair_question_if(true, point, steps.back()), [&] {
    const LabelHistory* known = label_history();
    const bool goes_on = known != nullptr && known->point == point && known->covered <= steps.size() &&
                         steps[known->covered - 1] == known->tip;
    return
        [from = goes_on ? *known : LabelHistory{*point}, steps](ComputeContext& compute, Progress& progress) {
          progress.begin("Following the point");
          return extended(from, steps, compute.data(), progress);
        };
  });
}

void Inspector::follow_cluster(const Player& player, const StepPtr& step, const View& view) {
  const std::shared_ptr<const DeviceDataset>& dataset = player.run().job->dataset;
  const bool exists = view.selected && step->model->index_of(*view.selected);
  // Questions that take a pass wait until playing and dragging have ended, unless the data is small.
  const bool has_time = dataset->data.n() * dataset->data.d() < 1000000 ||
                        (player.arrived() && !player.playing() && step == player.step());
  shape_.ask(dataset,
             pair_question_if(exists && (has_time || step->model->is_mixture()), view.selected,
                              covariance_model(*step)),
             [&] {
               return [cluster = *view.selected, step](ComputeContext& compute, Progress& progress) {
                 progress.begin("Measuring the cluster's shape");
                 FitContext fit_context = compute.fit_context(progress);
                 return shape_at(cluster, 0, *step, fit_context);
               };
             });
  if (has_time || !view.selected) {
    shapes_.ask(dataset, pair_question_if(true, view.selected, player.steps().back()), [&] {
      return [cluster = *view.selected, steps = player.steps(), earlier = shapes()](ComputeContext& compute,
                                                                                    Progress& progress) {
        FitContext fit_context = compute.fit_context(progress);
        return shapes_along(cluster, steps, earlier ? *earlier : std::vector<ClusterShape>(), fit_context);
      };
    });
  }

  const bool emptied = exists &&
                       std::ranges::count(step->events, Event{EventKind::empty, *view.selected}) > 0 &&
                       step->last_labelling && step->last_labelling->index_of(*view.selected);
  const ModelPtr& model = emptied ? step->last_labelling : step->scoring_model();
  member_rows_.ask(
      dataset, pair_question_if(exists && view.rings_members && has_time, view.selected, model), [&] {
        return [cluster = *view.selected, model, emptied](ComputeContext& compute, Progress& progress) {
          progress.begin("Finding the cluster's rows");
          return MemberRows{cluster, emptied,
                            compute.fit_context(progress).backend.members(
                                *model, model->index_of(cluster).value(), kMostRinged, progress)};
        };
      });
}

void Inspector::follow_comparisons(const Player& player, const StepPtr& step, const View& view) {
  const std::shared_ptr<const DeviceDataset>& dataset = player.run().job->dataset;
  const ModelPtr compared =
      player.compared() != nullptr ? player.compared()->step()->scoring_model() : nullptr;
  comparison_.ask(
      dataset, pair_question_if(compared != nullptr, std::optional(step->scoring_model()), compared), [&] {
        return [model = step->scoring_model(), compared](ComputeContext& compute, Progress& progress) {
          return match_clusters(*model, *compared, compute.fit_context(progress));
        };
      });

  // It takes a pass and a label for each point, so it waits until the cursor has come to rest.
  const bool scored = view.classes && step->labelling && player.arrived() && step == player.step();
  agreement_.ask(dataset, pair_question_if(scored, std::optional(step->labelling), view.classes), [&] {
    return [model = step->labelling, classes = view.classes](ComputeContext& compute, Progress& progress) {
      progress.begin("Comparing with the classes");
      return std::optional(
          adjusted_rand_index(*classes, compute.fit_context(progress).backend.label(*model).clusters));
    };
  });
}

std::optional<double> Inspector::agreement() const {
  return agreement_.current() != nullptr ? *agreement_.current() : std::nullopt;
}

// It repeats the pass of the coming E-step, and so large data waits for that step.
void Inspector::follow_likelihood(const Player& player) {
  constexpr uint64_t kMostOperations = 200000000;
  const std::shared_ptr<const DeviceDataset>& dataset = player.run().job->dataset;
  const StepPtr& step = player.step();
  const bool is_small =
      dataset->data.n() * step->model->k() * step->model->covariance_size() <= kMostOperations;
  const bool is_wanted = step->stage == Stage::em && step->phase == Phase::update &&
                         step == player.steps().back() && player.arrived() && is_small;
  likelihood_.ask(dataset, question_if(is_wanted, step), [&] {
    return [step](ComputeContext& compute, Progress& progress) {
      progress.begin("Measuring the likelihood");
      FitContext fit_context = compute.fit_context(progress);
      return std::pair(step, gmm_em().assign(*step, fit_context).objective);
    };
  });
}

// An E-step keeps the line of the M-step before it, on which it closes the gap.
void Inspector::follow_bound(const Player& player, const View& view) {
  StepPtr step = player.step();
  const bool is_wanted = view.chart == ChartKind::bound && step->stage == Stage::em &&
                         (step->phase == Phase::assign || step->phase == Phase::update);
  if (is_wanted && step->is_assignment() && player.steps()[player.cursor() - 1]->phase == Phase::update)
    step = player.steps()[player.cursor() - 1];
  bound_.ask(player.run().job->dataset, question_if(is_wanted, step), [&] {
    return [step](ComputeContext& compute, Progress& progress) {
      FitContext fit_context = compute.fit_context(progress);
      return kstep::bound_along_line(*step, fit_context);
    };
  });
}

std::optional<double> Inspector::likelihood_after(const StepPtr& m_step) const {
  const auto& known = likelihood_.latest();
  return known && known->first == m_step ? std::optional(known->second) : std::nullopt;
}

}  // namespace kstep
