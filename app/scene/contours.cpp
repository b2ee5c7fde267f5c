// Density contours, by marching squares over the logarithm of the density, which is nearly linear within a
// cell.
#include "app/scene/contours.h"

#include <algorithm>
#include <numbers>

namespace kstep {
namespace {

class Density {
 public:
  explicit Density(const std::vector<PlaneGaussian>& gaussians) {
    for (const PlaneGaussian& gaussian : gaussians) {
      const auto [xx, xy, yy] = gaussian.covariance;
      // The Cholesky factor [a 0; b c]. The 0.01 px² keeps a collapsed component from dividing by zero.
      const double a = std::sqrt(xx + 0.01);
      const double b = xy / a;
      const double c = std::sqrt(std::max(yy - b * b, 0.0) + 0.01);
      if (gaussian.weight > 0)
        parts_.push_back({.weight = gaussian.weight,
                          .centre = gaussian.centre,
                          .a = a,
                          .b = b,
                          .c = c,
                          .peak = std::log(gaussian.weight / (a * c))});
    }
    scores_.resize(parts_.size());
  }

  // The logarithm of the density at `p`, up to an additive constant.
  double at(Vec2 p) {
    double top = -INFINITY;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Part& part = parts_[i];
      const double u = (p.x - part.centre.x) / part.a;
      const double v = (p.y - part.centre.y - part.b * u) / part.c;
      scores_[i] = part.peak - (u * u + v * v) / 2;
      top = std::max(top, scores_[i]);
    }
    double sum = 0;
    for (const double score : scores_) sum += score > top - 12 ? std::exp(score - top) : 0;
    return top + std::log(sum);
  }

  // The log-densities whose contours enclose kContourMasses. Each is a quantile of the density over a
  // sample of the mixture, which is a sunflower spiral for each component and so has no noise.
  std::array<double, kContourMasses.size()> levels() {
    const size_t each = std::clamp<size_t>(4000 / parts_.size(), 32, 400);
    std::vector<std::pair<double, double>> samples;  // density and mass
    double total = 0;
    for (const Part& part : parts_) {
      for (size_t i = 0; i < each; ++i) {
        const double radius =
            std::sqrt(-2 * std::log(1 - (static_cast<double>(i) + 0.5) / static_cast<double>(each)));
        const double angle = 2 * std::numbers::pi * std::numbers::phi * static_cast<double>(i);
        const Vec2 z = Vec2{std::cos(angle), std::sin(angle)} * radius;
        samples.emplace_back(at(part.centre + Vec2{part.a * z.x, part.b * z.x + part.c * z.y}), part.weight);
        total += part.weight;
      }
    }
    std::ranges::sort(samples, std::greater());
    std::array<double, kContourMasses.size()> found{};
    double mass = 0;
    for (const auto& [density, weight] : samples) {
      for (size_t level = 0; level < found.size(); ++level)
        found[level] = mass < kContourMasses[level] * total ? density : found[level];
      mass += weight;
    }
    return found;
  }

  bool empty() const { return parts_.empty(); }

 private:
  struct Part {
    double weight;
    Vec2 centre;
    double a, b, c;
    double peak;
  };

  std::vector<Part> parts_;
  std::vector<double> scores_;
};

}  // namespace

std::vector<Segment> density_contours(const std::vector<PlaneGaussian>& gaussians, const Rect& area,
                                      double cell_px) {
  constexpr double kMostTerms = 1e6;
  Density density(gaussians);
  if (density.empty()) return {};
  const std::array levels = density.levels();
  const double cell = std::max(
      cell_px, std::sqrt(area.width() * area.height() * static_cast<double>(gaussians.size()) / kMostTerms));
  const auto columns = static_cast<size_t>(area.width() / cell) + 2;
  const auto rows = static_cast<size_t>(area.height() / cell) + 2;
  const auto place = [&](size_t node) {
    const size_t row = node / columns;
    return Vec2{area.left + cell * static_cast<double>(node % columns),
                area.top + cell * static_cast<double>(row)};
  };
  std::vector<double> values(rows * columns);
  for (size_t node = 0; node < values.size(); ++node) values[node] = density.at(place(node));

  std::vector<Segment> segments;
  for (size_t node = 0; node + columns < values.size(); ++node) {
    if ((node + 1) % columns == 0) continue;
    const std::array corners{node, node + 1, node + columns + 1, node + columns};
    for (size_t level = 0; level < levels.size(); ++level) {
      std::optional<Vec2> entry;
      for (size_t side = 0; side < 4; ++side) {
        const size_t from = corners[side];
        const size_t to = corners[(side + 1) % 4];
        if ((values[from] < levels[level]) == (values[to] < levels[level])) continue;
        const Vec2 crossing = place(from) + (place(to) - place(from)) * ((levels[level] - values[from]) /
                                                                         (values[to] - values[from]));
        if (entry) segments.push_back({*entry, crossing, level});
        entry = entry ? std::nullopt : std::optional(crossing);
      }
    }
  }
  return segments;
}

}  // namespace kstep
