// Works out, in the background, all that explains the present step.
#include "app/workspace/inspector.h"

#include <bit>

#include "engine/analysis/classes.h"
#include "engine/analysis/matching.h"

namespace kstep {
namespace {

constexpr size_t kMostClaims = 4;

// The model that colours the points or, at a start, will.
const ModelPtr& deciding_model(const Step& step) { return step.labelling ? step.labelling : step.model; }

const ModelPtr& shaping_model(const Step& step) {
  return step.model->is_mixture() ? step.model : deciding_model(step);
}

template <typename A, typename B>
std::optional<std::pair<A, B>> question_if(bool asked, const std::optional<A>& a, const B& b) {
  return asked && a ? std::optional(std::pair(*a, b)) : std::nullopt;
}

Itinerary extended(Itinerary itinerary, const std::vector<StepPtr>& steps, const Dataset& data,
                   Progress& progress) {
  for (size_t at = itinerary.covered; at < steps.size(); ++at) {
    progress.check();
    const ModelPtr& labelling = steps[at]->labelling;
    if (!labelling || labelling == steps[at - 1]->labelling) continue;
    const size_t cluster = cluster_of(itinerary.point, *labelling, data);
    if (itinerary.stays.empty() || itinerary.stays.back().cluster != cluster)
      itinerary.stays.push_back({at, cluster});
  }
  itinerary.covered = steps.size();
  itinerary.tip = steps.back();
  return itinerary;
}

Shape shape_at(size_t cluster, size_t position, const Step& step, Fitter& fitter) {
  Shape shape{cluster, position, shaping_model(step),
              covariance_of(step.model->index_of(cluster).value(), step, fitter)};
  shape.eigenvalues = eigenvalues_of(shape.covariance, fitter.data);
  return shape;
}

// At as many steps as there is time for. Their spacing is a power of two, so that most stay the same as a run
// grows.
std::vector<Shape> shapes_along(size_t cluster, const std::vector<StepPtr>& steps,
                                const std::vector<Shape>& earlier, Fitter& fitter) {
  const uint64_t d = fitter.data.d();
  const uint64_t cost =
      d * d * std::max(d, fitter.data.n() * (steps.front()->stage == Stage::kmeans ? 1 : 0));
  const size_t most = std::clamp<uint64_t>(1000000000 / cost, 4, 128);
  const size_t stride = std::bit_ceil(steps.size() / most + 1);
  fitter.progress.begin("Measuring the cluster's shape");
  std::vector<Shape> shapes;
  for (size_t at = 0; at < steps.size(); ++at) {
    const Step& step = *steps[at];
    const ModelPtr& model = shaping_model(step);
    if ((at % stride != 0 && at + 1 != steps.size()) || !step.model->index_of(cluster) ||
        (!step.labelling && !model->is_mixture()))
      continue;
    const auto alike = [&](const Shape& shape) { return shape.model == model && shape.cluster == cluster; };
    const auto known = std::ranges::find_if(earlier, alike);
    Shape shape = !shapes.empty() && alike(shapes.back()) ? shapes.back()
                  : known != earlier.end()                ? *known
                                                          : shape_at(cluster, at, step, fitter);
    shapes.push_back({cluster, at, model, {}, std::move(shape.eigenvalues)});
  }
  return shapes;
}

Comparison compared(const Model& model, const Model& rival, Fitter fitter) {
  fitter.progress.begin("Matching the clusters");
  const Matching matching =
      best_matching(fitter.backend.cross(model, rival, fitter.progress), model.k(), fitter.progress);
  Comparison comparison{Recolouring(rival.id(rival.k() - 1) + 1), fitter.data.n() - matching.agreeing};
  size_t spare = 0;
  for (size_t c = 0; c < rival.k(); ++c) {
    while (model.index_of(spare)) ++spare;
    const std::optional<size_t>& partner = matching.partners[c];
    comparison.recolouring[rival.id(c)] = static_cast<uint16_t>(partner ? model.id(*partner) : spare++);
  }
  return comparison;
}

}  // namespace

Inspector::Inspector(Mailbox& mailbox)
    : aimed_(mailbox),
      story_(mailbox),
      itinerary_(mailbox),
      shape_(mailbox),
      shapes_(mailbox),
      roll_(mailbox),
      comparison_(mailbox),
      agreement_(mailbox) {}

void Inspector::follow(const Player& player, const StepPtr& step, const View& view,
                       const std::optional<Aim>& aim) {
  follow_point(player, step, view, aim);
  follow_cluster(player, step, view);
  follow_comparisons(player, step, view);
}

void Inspector::follow_point(const Player& player, const StepPtr& step, const View& view,
                             const std::optional<Aim>& aim) {
  const std::shared_ptr<const Loaded>& loaded = player.run().job->loaded;
  Inking inking = aim ? inking_of(step->labelling, view, {}) : Inking();
  if (!inking.hides_any()) inking = {};  // so that the answer lasts from step to step
  aimed_.ask(loaded, question_if(true, aim, inking), [&] {
    return [window = aim->window, inking](Toolkit& kit, Progress& progress) {
      progress.begin("Finding the point");
      return kit.painter().pick(window, inking);
    };
  });

  std::optional<uint32_t> point = aimed() != nullptr ? *aimed() : std::nullopt;
  if (!point && view.probe && *view.probe < loaded->table->rows) point = loaded->data.point_of(*view.probe);
  const ModelPtr rival = player.rival() != nullptr ? player.rival()->step()->labelling : nullptr;
  story_.ask(loaded, question_if(true, point, std::array{deciding_model(*step), rival}), [&] {
    return [point = *point, model = deciding_model(*step), rival](Toolkit& kit, Progress&) {
      return PointStory{point, model, account_for(point, *model, kit.data(), kMostClaims),
                        rival ? std::optional(cluster_of(point, *rival, kit.data())) : std::nullopt};
    };
  });
  const std::vector<StepPtr>& steps = player.steps();
  itinerary_.ask(loaded, question_if(true, point, steps.back()), [&] {
    const Itinerary* known = itinerary();
    const bool goes_on = known != nullptr && known->point == point && known->covered <= steps.size() &&
                         steps[known->covered - 1] == known->tip;
    return [from = goes_on ? *known : Itinerary{*point}, steps](Toolkit& kit, Progress& progress) {
      progress.begin("Following the point");
      return extended(from, steps, kit.data(), progress);
    };
  });
}

void Inspector::follow_cluster(const Player& player, const StepPtr& step, const View& view) {
  const std::shared_ptr<const Loaded>& loaded = player.run().job->loaded;
  const bool exists = view.selected && step->model->index_of(*view.selected);
  // What takes a pass must not hold up playing or dragging, unless a pass takes no time.
  const bool has_time = loaded->data.n() * loaded->data.d() < 1000000 ||
                        (player.arrived() && !player.playing() && step == player.step());
  shape_.ask(
      loaded,
      question_if(exists && (has_time || step->model->is_mixture()), view.selected, shaping_model(*step)),
      [&] {
        return [cluster = *view.selected, step](Toolkit& kit, Progress& progress) {
          progress.begin("Measuring the cluster's shape");
          Fitter fitter = kit.fitter(progress);
          return shape_at(cluster, 0, *step, fitter);
        };
      });
  if (has_time || !view.selected) {
    shapes_.ask(loaded, question_if(true, view.selected, player.steps().back()), [&] {
      return [cluster = *view.selected, steps = player.steps(), earlier = shapes()](Toolkit& kit,
                                                                                    Progress& progress) {
        Fitter fitter = kit.fitter(progress);
        return shapes_along(cluster, steps, earlier ? *earlier : std::vector<Shape>(), fitter);
      };
    });
  }

  const bool emptied = exists &&
                       std::ranges::count(step->events, Event{EventKind::empty, *view.selected}) > 0 &&
                       step->last_labelling && step->last_labelling->index_of(*view.selected);
  const ModelPtr& model = emptied ? step->last_labelling : deciding_model(*step);
  roll_.ask(loaded, question_if(exists && view.rings_rows && has_time, view.selected, model), [&] {
    return [cluster = *view.selected, model, emptied](Toolkit& kit, Progress& progress) {
      progress.begin("Finding the cluster's rows");
      return Roll{cluster, emptied,
                  kit.fitter(progress).backend.members(*model, model->index_of(cluster).value(), kMostRinged,
                                                       progress)};
    };
  });
}

void Inspector::follow_comparisons(const Player& player, const StepPtr& step, const View& view) {
  const std::shared_ptr<const Loaded>& loaded = player.run().job->loaded;
  const ModelPtr rival = player.rival() != nullptr ? deciding_model(*player.rival()->step()) : nullptr;
  comparison_.ask(loaded, question_if(rival != nullptr, std::optional(deciding_model(*step)), rival), [&] {
    return [model = deciding_model(*step), rival](Toolkit& kit, Progress& progress) {
      return compared(*model, *rival, kit.fitter(progress));
    };
  });

  // It takes a pass and a label for each point, so it waits until the cursor has come to rest.
  const bool scored = view.classes && step->labelling && player.arrived() && step == player.step();
  agreement_.ask(loaded, question_if(scored, std::optional(step->labelling), view.classes), [&] {
    return [model = step->labelling, classes = view.classes](Toolkit& kit, Progress& progress) {
      progress.begin("Comparing with the classes");
      return std::optional(
          adjusted_rand_index(*classes, kit.fitter(progress).backend.label(*model).clusters));
    };
  });
}

std::optional<double> Inspector::agreement() const {
  return agreement_.current() != nullptr ? *agreement_.current() : std::nullopt;
}

std::array<const AnyInquiry*, 8> Inspector::all() const {
  return {&aimed_, &story_, &itinerary_, &shape_, &shapes_, &roll_, &comparison_, &agreement_};
}

void Inspector::cancel() {
  [](auto&... inquiries) { (inquiries.give_up(), ...); }(aimed_, story_, itinerary_, shape_, shapes_, roll_,
                                                         comparison_, agreement_);
}

bool Inspector::pending() const { return std::ranges::any_of(all(), &AnyInquiry::pending); }

std::optional<Progress::State> Inspector::progress() const {
  for (const AnyInquiry* inquiry : all()) {
    if (std::optional<Progress::State> state = inquiry->worker().progress()) return state;
  }
  return std::nullopt;
}

}  // namespace kstep
