// Turns the totals of a pass in double precision into sums, and answers the queries that need only labels.
#include "engine/backends/float64/double_backend.h"

#include <algorithm>
#include <numeric>

namespace kstep::float64 {
namespace {

struct Unpacked {
  Sums sums;
  bool lost_digits = false;  // some mean lies so far from its origin that its scatter lost six digits or more
};

Unpacked unpack(const std::vector<double>& all_totals, const std::vector<double>& origins,
                TotalsLayout layout) {
  const size_t d = layout.d;
  const size_t k = origins.size() / d;
  const size_t size = layout.diagonal ? d : d * d;
  Unpacked result{{.means = origins, .scatters = std::vector<double>(k * size)}};
  Sums& sums = result.sums;
  for (size_t c = 0; c < k; ++c) {
    const double* totals = &all_totals[c * layout.size()];
    const double mass = totals[TotalsLayout::kMass];
    sums.sizes.push_back(static_cast<uint64_t>(totals[TotalsLayout::kSize]));
    sums.objective += totals[TotalsLayout::kScore];
    sums.changed += static_cast<uint64_t>(totals[TotalsLayout::kChanged]);
    sums.masses.push_back(mass);
    if (mass < kEmptyMass) continue;
    const auto shift = [&](size_t j) { return totals[TotalsLayout::kOffsets + j] / mass; };
    for (size_t j = 0; j < d; ++j) sums.means[c * d + j] += shift(j);
    for (size_t e = 0; e < size; ++e) {
      const size_t i = layout.diagonal ? e : std::max(e / d, e % d);
      const size_t j = layout.diagonal ? e : std::min(e / d, e % d);
      double scatter = totals[layout.product(i, j)] / mass - shift(i) * shift(j);
      if (i == j) {
        result.lost_digits = result.lost_digits || scatter < 1e-6 * shift(i) * shift(i);
        scatter = std::max(scatter, 0.0);
      }
      sums.scatters[c * size + e] = scatter;
    }
  }
  return result;
}

}  // namespace

Sums DoubleBackend::moments(const Model& model, bool diagonal, Progress& progress) {
  const PackedModel packed(model);
  const TotalsLayout layout{static_cast<uint32_t>(model.d), diagonal};
  labelling_means_.clear();  // a pass that is cancelled leaves the labels half written
  Unpacked first = unpack(totals_pass(packed, model.means, layout, progress), model.means, layout);
  Sums& sums = first.sums;
  if (first.lost_digits) {
    Sums again = unpack(totals_pass(packed, sums.means, layout, progress), sums.means, layout).sums;
    sums.means = std::move(again.means);
    sums.scatters = std::move(again.scatters);
  }
  if (!model.is_mixture()) {
    labelling_means_ = model.means;
    sums.objective = 0 - sums.objective;  // a score is minus a squared distance
  }
  return std::move(sums);
}

Sums DoubleBackend::assign(const Model& centroids, const Model* previous, Progress& progress) {
  if (previous != nullptr && previous->means != labelling_means_) moments(*previous, true, progress);
  Sums sums = moments(centroids, true, progress);
  if (previous == nullptr) sums.changed = 0;
  for (size_t e = 0; e < sums.scatters.size(); ++e)
    sums.inertia_at_means += sums.masses[e / centroids.d] * sums.scatters[e];
  sums.masses.clear();
  sums.scatters.clear();
  return sums;
}

Labels DoubleBackend::label(const Model& model) {
  Progress unwatched;
  return label_pass(PackedModel(model), unwatched);
}

std::vector<uint32_t> DoubleBackend::cross(const Model& a, const Model& b, Progress& progress) {
  const std::vector<uint16_t> under_a = label_pass(PackedModel(a), progress).clusters;
  const std::vector<uint16_t> under_b = label_pass(PackedModel(b), progress).clusters;
  const size_t columns = b.k();
  std::vector<uint32_t> counts(a.k() * columns);
  for (size_t i = 0; i < under_a.size(); ++i) ++counts[under_a[i] * columns + under_b[i]];
  return counts;
}

std::vector<uint32_t> DoubleBackend::members(const Model& model, size_t c, size_t most, Progress& progress) {
  const std::vector<uint16_t> labels = label_pass(PackedModel(model), progress).clusters;
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < labels.size() && found.size() < most; ++i) {
    if (labels[i] == c) found.push_back(i);
  }
  return found;
}

}  // namespace kstep::float64
