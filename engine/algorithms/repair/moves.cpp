// Proposes moves out of a local optimum, from a sample of the points.
#include "engine/algorithms/repair/moves.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/parallel.h"
#include "engine/cluster/edits.h"
#include "engine/cluster/posterior.h"

namespace kstep {
namespace {

constexpr size_t kShortlist = 4;  // of merges, and of cuts; each pair of them makes a move

// How many rows each cluster stands for.
std::vector<double> masses_of(const Sums& sums) {
  return sums.masses.empty() ? std::vector<double>(sums.sizes.begin(), sums.sizes.end()) : sums.masses;
}

// Whether each component has a shape of its own. Otherwise clusters differ by position alone, as in k-means.
bool has_free_shapes(const Step& step) {
  const CovarianceKind kind = step.settings->covariance;
  return step.model->is_mixture() && kind != CovarianceKind::tied && kind != CovarianceKind::spherical;
}

// Ward's criterion: the rise in the sum of squares if cluster a joins b.
double rise_in_squares(const Model& model, const std::vector<double>& masses, size_t a, size_t b) {
  const double moving =
      model.frozen(b) || masses[a] == 0 ? masses[a] : masses[a] * masses[b] / (masses[a] + masses[b]);
  return moving * squared_distance(model.mean(a), model.mean(b));
}

// Estimates the fall in log-likelihood if one Gaussian replaces two. Their rows lose by the growth of the
// volume, and gain by no longer being weighted by one of two shares (the shares' entropy). That gain is
// overstated for two that overlap, so the estimate never falls below a small part of the growth.
double fall_in_likelihood(const Model& model, const std::vector<double>& masses, size_t a, size_t b) {
  if (std::min(masses[a], masses[b]) < kEmptyMass) return 0;
  const Model pair = only_clusters(model, std::array{a, b});
  Model both = with_merge(pair, 0, 1, {});
  // Two tight components far apart can make a covariance that rounding leaves with no Cholesky factor.
  for (size_t j = 0; j < model.d; ++j) both.covariances[model.diagonal ? j : j * model.d + j] *= 1 + 1e-10;
  const double merged = whitening_of(both, 0).log_determinant;
  double growth = 0;
  double entropy = 0;
  for (const size_t c : {a, b}) {
    growth += masses[c] * (whitening_of(pair, c == a ? 0 : 1).log_determinant - merged);
    entropy -= masses[c] * std::log(masses[c] / (masses[a] + masses[b]));
  }
  return std::max(growth - entropy, 0.02 * growth);
}

// The clusters that are worth weighing as partners for cluster a.
std::vector<size_t> neighbours_of(size_t a, const Model& model, const std::vector<double>& masses) {
  constexpr size_t kNeighbours = 4;
  std::vector<std::pair<double, size_t>> others;
  for (size_t b = 0; b < model.k(); ++b) {
    if (b == a) continue;
    double distance = model.is_mixture() ? 0 : rise_in_squares(model, masses, a, b);
    for (size_t j = 0; j < model.d && model.is_mixture(); ++j) {
      distance += std::pow(model.mean(a)[j] - model.mean(b)[j], 2) /
                  (model.covariance(a, j, j) + model.covariance(b, j, j));
    }
    others.emplace_back(distance, b);
  }
  std::vector<size_t> nearest(std::min(kNeighbours, others.size()));
  std::partial_sort(others.begin(), others.begin() + std::ssize(nearest), others.end());
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = others[i].second;
  return nearest;
}

// The cheapest merges, as moves that lack their cut. Of a pair, the smaller is the one that moves.
std::vector<Move> cheapest_merges(const Step& step, const std::vector<double>& masses) {
  const Model& model = *step.model;
  const auto loss = has_free_shapes(step) ? fall_in_likelihood : rise_in_squares;
  std::vector<Move> merges(model.k(), {.loss = INFINITY});
  for_components(model.k(), model.d, [&](size_t a) {
    for (const size_t b : model.frozen(a) ? std::vector<size_t>() : neighbours_of(a, model, masses)) {
      const bool swaps = !model.frozen(b) && std::pair(masses[b], a) < std::pair(masses[a], b);
      const Move merge{.moved = swaps ? b : a, .partner = swaps ? a : b, .loss = loss(model, masses, a, b)};
      if (merge.loss < merges[a].loss) merges[a] = merge;
    }
  });
  std::ranges::stable_sort(merges, {}, &Move::loss);
  std::vector<Move> cheapest;
  for (const Move& merge : merges) {
    if (cheapest.size() == kShortlist || std::isinf(merge.loss)) break;
    if (std::ranges::count(cheapest, merge.moved, &Move::moved) == 0) cheapest.push_back(merge);
  }
  return cheapest;
}

// Whether a cut of two clusters' points differs from the border that they already have.
bool is_new_border(const Cut& cut, const PointList& second_cluster) {
  const auto address = [](std::span<const double> point) { return point.data(); };
  const auto shared =
      static_cast<size_t>(std::ranges::count_if(cut.halves[1], [&](std::span<const double> point) {
        return std::ranges::binary_search(second_cluster, point.data(), {}, address);
      }));
  const size_t all = cut.halves[0].size() + cut.halves[1].size();
  const size_t differing = cut.halves[1].size() + second_cluster.size() - 2 * shared;
  return 10 * std::min(differing, all - differing) > all;
}

// The sample covariance of `points`, with `prior` counted as one more point so that it is positive definite.
Matrix covariance_about(std::span<const double> mean, const PointList& points, Matrix prior) {
  const size_t d = mean.size();
  const bool diagonal = prior.size() == d;
  for (const std::span<const double> x : points) {
    for (size_t e = 0; e < prior.size(); ++e) {
      const size_t i = diagonal ? e : e / d;
      const size_t j = diagonal ? e : e % d;
      prior[e] += (x[i] - mean[i]) * (x[j] - mean[j]);
    }
  }
  for (double& value : prior) value /= static_cast<double>(points.size() + 1);
  return prior;
}

}  // namespace

std::vector<PointList> MoveProposer::members_under(const Model& model, Progress& progress) {
  const size_t d = data_.d();
  const std::vector<uint32_t>& available = data_.sample();
  const size_t count =
      std::min(available.size(), std::max<size_t>(1000, k_ * (model.is_mixture() ? 200 : 60)));
  const bool is_read = sample_.size() == count * d;
  sample_.resize(count * d);
  const auto point = [&](size_t i) { return std::span(&sample_[i * d], d); };
  const Posterior posterior(model);
  std::vector<size_t> labels(count);
  Slices(count, 512, 64).run([&](size_t, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (!is_read)
        std::ranges::copy(data_.exact_point(available[i * available.size() / count]), point(i).begin());
      labels[i] = posterior.label_of(point(i));
      progress.check();
    }
  });
  std::vector<PointList> members(model.k());
  for (size_t i = 0; i < count; ++i) members[labels[i]].emplace_back(point(i));
  return members;
}

std::vector<Move> MoveProposer::propose(const Step& assignment, Progress& progress) {
  const Model& model = *assignment.model;
  const std::vector<double> masses = masses_of(*assignment.sums);
  const std::vector<PointList> members = members_under(model, progress);
  const auto cut_of = [&](const PointList& points) {
    // A Gaussian on very few points would only fit their noise, or collapse.
    const size_t fewest = model.is_mixture() ? std::min<size_t>(model.d, 8) + 2 : 1;
    return best_cut(points, has_free_shapes(assignment) ? CutCriterion::likelihood : CutCriterion::variance,
                    fewest);
  };
  std::vector<Cut> cuts(model.k());
  parallel_for(model.k(), [&](size_t c) { cuts[c] = cut_of(members[c]); });
  std::vector<size_t> splits(model.k());
  std::iota(splits.begin(), splits.end(), 0);
  std::erase_if(splits, [&](size_t c) { return cuts[c].halves[0].empty(); });
  std::ranges::stable_sort(splits, std::greater(), [&](size_t c) { return masses[c] * cuts[c].gain; });
  splits.resize(std::min(splits.size(), kShortlist));

  std::vector<Move> moves;
  for (Move move : cheapest_merges(assignment, masses)) {
    move.pair_separation = separation_of(members[move.moved], members[move.partner]);
    const auto add = [&](size_t split, const Cut& cut, double mass) {
      move.split = split;
      move.cut = cut;
      move.gain = mass * cut.gain;
      moves.push_back(move);
    };
    for (const size_t c : splits) {
      if (c != move.moved && c != move.partner) add(c, cuts[c], masses[c]);
    }
    PointList pair = members[move.partner];
    pair.insert(pair.end(), members[move.moved].begin(), members[move.moved].end());
    if (const Cut cut = cut_of(pair); !cut.halves[0].empty() && is_new_border(cut, members[move.moved]))
      add(move.partner, cut, masses[move.partner] + masses[move.moved]);
  }
  std::ranges::stable_sort(moves, {}, [](const Move& move) { return move.loss - move.gain; });
  return moves;
}

std::optional<Move> MoveProposer::propose_for_far_group(const Step& assignment, FitContext& fit_context) {
  constexpr size_t kDraws = 32;
  const Model& model = *assignment.model;
  const std::vector<double> masses = masses_of(*assignment.sums);
  const std::vector<Move> merges = cheapest_merges(assignment, masses);
  if (merges.empty()) return std::nullopt;
  // Points are drawn in proportion to their squared distance, so each stands for an equal part of the
  // inertia.
  const std::unique_ptr<MinDistances> distances = fit_context.backend.min_distances();
  distances->measure(model, model);
  far_points_.clear();
  for (const uint32_t point : distances->sample_points({.is_draw = true}, kDraws))
    far_points_.push_back(data_.exact_point(point));

  const Posterior posterior(model);
  std::vector<size_t> labels(far_points_.size());
  std::ranges::transform(far_points_, labels.begin(),
                         [&](const auto& point) { return posterior.label_of(point); });
  Move move = merges[0];
  PointList group;
  for (size_t i = 0; i < far_points_.size(); ++i) {
    // The draws that are at least four times as near to this one as to their own mean.
    PointList near;
    for (size_t j = 0; j < far_points_.size(); ++j) {
      if (16 * squared_distance(far_points_[j], far_points_[i]) <
          squared_distance(far_points_[j], model.mean(labels[j])))
        near.emplace_back(far_points_[j]);
    }
    if (near.size() <= group.size()) continue;
    group = std::move(near);
    move.split = labels[i] == move.moved ? move.partner : labels[i];
  }
  const std::vector<PointList> members = members_under(model, fit_context.progress);
  if (group.size() < 2 || members[move.split].empty()) return std::nullopt;
  move.pair_separation = separation_of(members[move.moved], members[move.partner]);
  move.cut.halves = {members[move.split], group};
  // A mixture's gain cannot be told from distances, so there the move is always worth a trial.
  move.gain = model.is_mixture() ? INFINITY
                                 : assignment.sums->objective * static_cast<double>(group.size()) /
                                       static_cast<double>(far_points_.size());
  return move;
}

Model model_after(const Move& move, const Step& assignment) {
  Model model = *assignment.model;
  absorb(model, move.moved, move.partner, masses_of(*assignment.sums));
  const Model merged = model;
  std::array<PointList, 2> halves = move.cut.halves;
  // A frozen mean stays where it is, so the moved one takes the half that is farther from it.
  const auto distance_to = [&](const PointList& half) {
    return squared_distance(mean_of(half), model.mean(move.split));
  };
  if (model.frozen(move.split) && distance_to(halves[0]) > distance_to(halves[1]))
    std::swap(halves[0], halves[1]);
  for (const size_t c : {move.split, move.moved}) {
    const PointList& half = halves[c == move.split ? 0 : 1];
    if (!model.frozen(c)) std::ranges::copy(mean_of(half), &model.means[c * model.d]);
    if (!model.is_mixture()) continue;
    model.weights[c] = merged.weights[move.split] * static_cast<double>(half.size()) /
                       static_cast<double>(halves[0].size() + halves[1].size());
    const MatrixView whole = merged.covariance(move.split);
    std::ranges::copy(covariance_about(model.mean(c), half, {whole.begin(), whole.end()}),
                      &model.covariances[c * model.covariance_size()]);
  }
  return model;
}

}  // namespace kstep
