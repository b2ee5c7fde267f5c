// The planes that take a pass over a job's points to find.
#include "engine/job/planes.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.h"

namespace kstep {
namespace {

std::shared_ptr<const PrincipalComponents> components_of(const Job& job, Progress& progress) {
  return job.dataset->components.get([&] {
    const Dataset& data = job.data();
    progress.begin("Finding the principal components", blocks_for(data.n()));
    if (data.d() > kMostColumnsForCovariance)
      return std::make_shared<PrincipalComponents>(components_of_sample(data, progress));
    Model middle{data.d()};
    for (const Feature& feature : data.features()) middle.means.push_back(feature.mean);
    const Sums sums = job.device().make_backend()->moments(middle, false, progress);
    return std::make_shared<PrincipalComponents>(components_of_covariance(sums.means, sums.scatters));
  });
}

bool is_fitted(const Dataset& data, const Axis& axis) {
  return std::ranges::count(data.columns(), axis.choice.index) > 0;
}

// The coordinates of a block's points along an axis that shows a column.
std::span<const float> block_coordinates(const Axis& axis, const PointValues& unfitted, const Dataset& data,
                                         size_t block, std::vector<float>& spare) {
  const uint32_t count = piece_length(data.n(), block, kBlockPoints);
  if (unfitted) return {&(*unfitted)[block * kBlockPoints], count};
  return {data.blocks(block, 1, spare) + static_cast<size_t>(axis.column) * kBlockPoints, count};
}

}  // namespace

std::shared_ptr<const Plane> usual_plane(const Job& job, Progress& progress) {
  constexpr size_t kMostColumnsAsPair = 4;
  if (job.data().d() > kMostColumnsAsPair) return principal_plane_of(job, 0, 1, progress);
  return std::make_shared<Plane>(column_plane(job.data(), 0, 1));
}

std::shared_ptr<const Plane> principal_plane_of(const Job& job, size_t x, size_t y, Progress& progress) {
  const std::shared_ptr<const PrincipalComponents> components = components_of(job, progress);
  if (std::max(x, y) >= components->count()) {
    throw InputError(fmt::format("there is no principal component {}. Choose from 1 to {}.",
                                 std::max(x, y) + 1, components->count()));
  }
  return std::make_shared<Plane>(
      Plane{principal_axis(job.data(), *components, x), principal_axis(job.data(), *components, y)});
}

std::shared_ptr<const Plane> separating_plane_of(const Job& job, const Model& model, Progress& progress) {
  const Dataset& data = job.data();
  const std::shared_ptr<const PrincipalComponents> components = components_of(job, progress);
  progress.begin("Finding the plane that separates the clusters", blocks_for(data.n()));
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  Sums sums = model.is_mixture() ? backend->moments(model, model.diagonal, progress)
                                 : backend->assign(model, nullptr, progress);
  if (!model.is_mixture()) sums.masses.assign(sums.sizes.begin(), sums.sizes.end());
  for (double& mass : sums.masses) mass /= static_cast<double>(data.n());
  const std::array<Weights, 2> directions = separating_directions(*components, sums.means, sums.masses);
  return std::make_shared<Plane>(
      Plane{separating_axis(data, directions[0], 0), separating_axis(data, directions[1], 1)});
}

std::shared_ptr<const Plane> carried_plane(const Plane& shown, const Dataset& earlier, const Job& job,
                                           Progress& progress) {
  const Dataset& data = job.data();
  if (shown.y.choice.kind == AxisChoice::Kind::strip) return nullptr;
  if (shown.x.choice.kind != AxisChoice::Kind::column) {
    if (data.d() <= 2) return nullptr;
    const bool keeps_ranks =
        shown.x.choice.kind == AxisChoice::Kind::principal &&
        std::max(shown.x.choice.index, shown.y.choice.index) < components_of(job, progress)->count();
    return keeps_ranks ? principal_plane_of(job, shown.x.choice.index, shown.y.choice.index, progress)
                       : principal_plane_of(job, 0, 1, progress);
  }
  for (const Axis* axis : {&shown.x, &shown.y}) {
    if (is_fitted(earlier, *axis) && !is_fitted(data, *axis)) return nullptr;
  }
  try {
    return std::make_shared<Plane>(
        Plane{table_column_axis(data, shown.x.choice.index), table_column_axis(data, shown.y.choice.index)});
  } catch (const InputError&) {
    return nullptr;  // none of the rows that are fitted now has a value in it
  }
}

std::vector<PlanePoint> mean_places(const Plane& plane, const Dataset& data, std::span<const uint16_t> labels,
                                    size_t k) {
  struct Total {
    PlanePoint sum{};
    double count = 0;
  };
  const std::array<PointValues, 2> unfitted = plane.unfitted_coordinates(data);
  const Slices slices(blocks_for(data.n()), 64, 64);
  std::vector<std::vector<Total>> totals(slices.size(), std::vector<Total>(k));
  slices.run([&](size_t slice, size_t begin, size_t end) {
    std::vector<float> spare;  // at most one axis is fitted, so they can share it
    for (size_t block = begin; block < end; ++block) {
      const std::span<const float> x = block_coordinates(plane.x, unfitted[0], data, block, spare);
      const std::span<const float> y = block_coordinates(plane.y, unfitted[1], data, block, spare);
      for (size_t i = 0; i < x.size(); ++i) {
        if (std::isnan(x[i] + y[i])) continue;
        Total& total = totals[slice][labels[block * kBlockPoints + i]];
        total = {{total.sum[0] + x[i], total.sum[1] + y[i]}, total.count + 1};
      }
    }
  });
  std::vector<PlanePoint> places(k);
  for (size_t c = 0; c < k; ++c) {
    Total all;
    for (const std::vector<Total>& part : totals)
      all = {{all.sum[0] + part[c].sum[0], all.sum[1] + part[c].sum[1]}, all.count + part[c].count};
    places[c] =
        all.count > 0 ? PlanePoint{all.sum[0] / all.count, all.sum[1] / all.count} : PlanePoint{NAN, NAN};
  }
  return places;
}

}  // namespace kstep
