// Synthetic data, computed row by row as it is read.
//
// A value depends on the settings, its row and its column alone, and comes from exactly rounded operations,
// so it has the same bits on every machine.
#include "engine/formats/builtin/generators.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "engine/base/errors.h"
#include "engine/base/random.h"
#include "engine/base/text.h"
#include "engine/base/vector_clones.h"
#include "engine/formats/builtin/noise.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"

namespace kstep {

namespace {

using formats::kBatchRows;
using formats::PlanePoints;

enum class Shape { blobs, stretched, unequal_sizes, unequal_spreads, rings, moons, uniform };

struct Kind {
  const char* name;
  const char* title;
  Shape shape;
  size_t k;
};

constexpr Kind kKinds[] = {{"blobs", "Round blobs", Shape::blobs, 4},
                           {"stretched", "Stretched blobs", Shape::stretched, 3},
                           {"unequal-sizes", "Unequal sizes", Shape::unequal_sizes, 3},
                           {"unequal-spreads", "Unequal spreads", Shape::unequal_spreads, 3},
                           {"rings", "Rings", Shape::rings, 2},
                           {"moons", "Moons", Shape::moons, 2},
                           {"uniform", "Uniform noise", Shape::uniform, 5}};

struct Settings {
  Shape shape;
  size_t k;
  uint64_t n = 600;
  size_t d = 2;
  uint64_t seed = 0;
  double spread = 1;
};

Settings parse_settings(const Kind& kind, std::string_view text) {
  Settings settings{kind.shape, kind.k};
  std::vector<std::string> keys = {"n", "k", "d", "seed"};
  if (kind.shape == Shape::blobs) keys.emplace_back("spread");
  for (const std::string& item : split(text, ',')) {
    if (trim(item).empty()) continue;
    const std::vector<std::string> parts = split(item, '=');
    if (parts.size() != 2) {
      throw InputError(fmt::format("{} is not a setting with a value. Write settings as in {}:n=1000,k=3.",
                                   quote(item), kind.name));
    }
    const std::string& key =
        keys[parse_choice(fmt::format("a setting of {}", kind.name), trim(parts[0]), keys)];
    const std::string what = fmt::format("{} of {}", key, kind.name);
    const bool is_curve = kind.shape == Shape::rings || kind.shape == Shape::moons;
    if (key == "n") settings.n = parse_count(what, parts[1], 1, kMaxRows);
    if (key == "k") settings.k = parse_count(what, parts[1], 1, formats::kMostLevels);
    if (key == "d") settings.d = parse_count(what, parts[1], is_curve ? 2 : 1, 4096);
    if (key == "seed") settings.seed = parse_count(what, parts[1], 0, UINT64_MAX);
    if (key == "spread") settings.spread = parse_number(what, parts[1], 0, 1e6);
  }
  return settings;
}

std::optional<Settings> settings_of(std::string_view location) {
  const std::string_view name = location.substr(0, location.find(':'));
  const auto* kind =
      std::find_if(std::begin(kKinds), std::end(kKinds), [&](const Kind& k) { return name == k.name; });
  if (kind == std::end(kKinds)) return std::nullopt;
  return parse_settings(*kind, location.substr(std::min(name.size() + 1, location.size())));
}

struct Pair {
  double x;
  double y;

  double squared_length() const { return x * x + y * y; }
};

Pair streaked(Pair round) {
  const double along = 7 * round.x;
  return {0.8 * along - 0.6 * round.y, 0.6 * along + 0.8 * round.y};
}

// Places the clusters' means by best-candidate sampling: each is the one of a few random candidates that lies
// farthest from the earlier means. That spreads them evenly without forming a grid.
std::vector<double> scatter_means(size_t k, size_t d, const Random& random) {
  const size_t candidates = k <= 8 ? 64 : k <= 256 ? 8 : 2;
  const size_t measured_axes =
      std::min<size_t>(d, 2);  // gaps are measured in the two axes that are shown first
  const double side = d == 1 ? 9.0 * static_cast<double>(k) : 7.5 * std::sqrt(static_cast<double>(k));
  std::vector<double> means(k * d);
  for (size_t j = 0; j < k; ++j) {
    const auto coordinate = [&, own = random.branch(j)](size_t candidate, size_t axis) {
      return (own.uniform(candidate * d + axis) - 0.5) * side * (axis == 0 ? 1.2 : 0.85);
    };
    size_t best = 0;
    double best_gap = 0;
    for (size_t candidate = 0; candidate < candidates; ++candidate) {
      const Pair point{coordinate(candidate, 0), coordinate(candidate, measured_axes - 1)};
      // The squared gap is capped at seven standard deviations. Otherwise the means would seek the corners.
      double gap = 49;
      for (size_t other = 0; other < j; ++other) {
        gap = std::min(gap, Pair{point.x - means[other * d], point.y - means[other * d + measured_axes - 1]}
                                    .squared_length() /
                                (measured_axes == 1 ? 2 : 1));
      }
      if (gap > best_gap) {
        best = candidate;
        best_gap = gap;
      }
    }
    for (size_t axis = 0; axis < d; ++axis) means[j * d + axis] = coordinate(best, axis);
  }
  return means;
}

// For each row i, out[i] = values[i] + table[clusters[i] * stride].
KSTEP_VECTOR_CLONES void add_by_cluster(const double* values, const double* table, uint32_t stride,
                                        std::span<const uint32_t> clusters, double* __restrict out) {
  for (size_t i = 0; i < clusters.size(); ++i)
    out[i] = table[static_cast<int32_t>(clusters[i] * stride)] + values[i];
}

KSTEP_VECTOR_CLONES void scale_by_cluster(PlanePoints& __restrict points, const double* factors,
                                          std::span<const uint32_t> clusters) {
  for (size_t i = 0; i < clusters.size(); ++i) {
    const double factor = factors[static_cast<int32_t>(clusters[i])];
    points.x[i] *= factor;
    points.y[i] *= factor;
  }
}

class PointGenerator {
 public:
  explicit PointGenerator(const Settings& settings)
      : settings_(settings),
        random_(settings.seed),
        means_(settings.k * settings.d),
        spreads_(settings.k, 1.0) {
    const size_t k = settings.k;
    const size_t d = settings.d;
    if (settings.shape == Shape::blobs) means_ = scatter_means(k, d, random_.branch(kMeans));
    for (size_t j = 0; j < k; ++j) place(j);
  }

  void read(std::span<const size_t> columns, uint64_t first, size_t count, double* out) const {
    Batch batch;
    for (size_t done = 0; done < count; done += kBatchRows) {
      batch.first = first + done;
      batch.count = std::min(kBatchRows, count - done);
      pick_clusters(batch);
      size_t drawn_plane = SIZE_MAX;
      for (size_t c = 0; c < columns.size(); ++c) {
        double* to = out + c * count + done;
        const size_t axis = columns[c];
        if (axis == settings_.d) {
          std::copy_n(batch.clusters, batch.count, to);
          continue;
        }
        if (drawn_plane != axis / 2) {
          drawn_plane = axis / 2;
          draw_offsets(drawn_plane, batch);
        }
        add_by_cluster(axis % 2 == 0 ? batch.offsets.x : batch.offsets.y, &means_[axis], settings_.d,
                       {batch.clusters, batch.count}, to);
      }
    }
  }

  TrueComponent component(size_t j) const {
    const double variance = spreads_[j] * spreads_[j];
    const Pair a = settings_.shape == Shape::stretched ? streaked({1, 0}) : Pair{1, 0};
    const Pair b = settings_.shape == Shape::stretched ? streaked({0, 1}) : Pair{0, 1};
    return {{&means_[j * settings_.d], &means_[j * settings_.d] + settings_.d},
            variance,
            {variance * (a.x * a.x + b.x * b.x), variance * (a.x * a.y + b.x * b.y),
             variance * (a.y * a.y + b.y * b.y)}};
  }

 private:
  enum Stream : uint64_t { kMeans, kSpreads, kClusters, kAngles, kFirstPlane };

  // Consecutive rows, with their offsets from the means in one plane: axes 0 and 1, or 2 and 3, and so on.
  struct Batch {
    PlanePoints offsets;
    uint32_t clusters[kBatchRows];
    uint64_t first;
    size_t count;
  };

  // Sets a cluster's standard deviation and mean. Each arrangement but the blobs is one that misleads k-means
  // in its own way.
  void place(size_t j) {
    const auto index = static_cast<double>(j);
    const double from_middle = index - static_cast<double>(settings_.k - 1) / 2;
    const bool odd = j % 2 == 1;
    Pair mean{0, 0};
    switch (settings_.shape) {
      case Shape::blobs: {
        const double u = random_.branch(kSpreads).uniform(j);
        spreads_[j] = settings_.spread * (settings_.k <= 8 ? 0.9 + 0.3 * u : 0.7 + 1.5 * u);
        return;
      }
      case Shape::stretched:
        mean = {4.2 * from_middle, odd ? -0.5 : 0.5};
        spreads_[j] = 0.45;
        break;
      case Shape::unequal_sizes:
      case Shape::unequal_spreads: {
        // One broad cluster, with tight ones on its rim to the left and right.
        const size_t step = (j + 1) / 2;
        const double height =
            (step % 2 == 0 ? -1.2 : 2.4) * (settings_.shape == Shape::unequal_sizes && odd ? -1 : 1);
        if (j > 0) mean = {(odd ? -1 : 1) * (2.6 + 3 * static_cast<double>(step)), height};
        spreads_[j] = j == 0 ? 1.9 : settings_.shape == Shape::unequal_sizes ? 0.6 : odd ? 0.35 : 0.75;
        break;
      }
      case Shape::rings: spreads_[j] = 0.1; break;
      case Shape::moons:
        // A pair interlocks, and pairs stand apart.
        mean = {index + 1.5 * std::floor(index / 2), odd ? 0.5 : 0};
        spreads_[j] = 0.08;
        break;
      case Shape::uniform: break;
    }
    means_[j * settings_.d] = mean.x;
    if (settings_.d > 1) means_[j * settings_.d + 1] = mean.y;
  }

  void pick_clusters(Batch& batch) const {
    const auto k = static_cast<uint32_t>(settings_.k);
    // Each cluster has weight 1, except that cluster 0 of `unequal-sizes` has 1 + `extra`.
    const uint32_t extra = settings_.shape == Shape::unequal_sizes ? 11 : 0;
    formats::draw_below(random_.branch(kClusters), batch.first, batch.count, k + extra, batch.clusters);
    if (extra == 0) return;
    for (uint32_t& cluster : std::span(batch.clusters, batch.count)) cluster = cluster < k ? cluster : 0;
  }

  void draw_offsets(size_t plane, Batch& batch) const {
    const Random random = random_.branch(kFirstPlane + plane);
    if (settings_.shape == Shape::uniform)
      return draw_in_square(random, batch.first, batch.count, batch.offsets);
    draw_normals(random, batch.first, batch.count, batch.offsets);
    scale_by_cluster(batch.offsets, spreads_.data(), {batch.clusters, batch.count});
    if (plane > 0) return;
    if (settings_.shape == Shape::stretched) stretch(batch);
    if (settings_.shape == Shape::rings || settings_.shape == Shape::moons) bend(batch);
  }

  // Turns round noise into a streak.
  static void stretch(Batch& batch) {
    for (size_t i = 0; i < batch.count; ++i) {
      const Pair offset = streaked({batch.offsets.x[i], batch.offsets.y[i]});
      batch.offsets.x[i] = offset.x;
      batch.offsets.y[i] = offset.y;
    }
  }

  // Spreads round noise along a curve.
  void bend(Batch& batch) const {
    const Shape shape = settings_.shape;
    PlanePoints directions;
    draw_directions(random_.branch(kAngles), batch.first, batch.count, directions);
    for (size_t i = 0; i < batch.count; ++i) {
      Pair on_curve{directions.x[i], directions.y[i]};
      if (shape == Shape::moons) on_curve.y = std::abs(on_curve.y) * (batch.clusters[i] % 2 == 0 ? 1 : -1);
      const double radius = shape == Shape::rings ? 1 + 1.5 * batch.clusters[i] : 1;
      batch.offsets.x[i] += radius * on_curve.x;
      batch.offsets.y[i] += radius * on_curve.y;
    }
  }

  Settings settings_;
  Random random_;
  std::vector<double> means_;    // k × d
  std::vector<double> spreads_;  // each cluster's standard deviation
};

}  // namespace

const std::vector<Generator>& generators() {
  static const std::vector<Generator> all = [] {
    std::vector<Generator> list;
    for (const Kind& kind : kKinds) list.push_back({kind.name, kind.title});
    return list;
  }();
  return all;
}

std::vector<TrueComponent> true_components(const std::string& location) {
  const std::optional<Settings> settings = settings_of(location);
  if (!settings || settings->shape >= Shape::rings) return {};
  const PointGenerator cloud(*settings);
  std::vector<TrueComponent> components(settings->k);
  for (size_t j = 0; j < components.size(); ++j) components[j] = cloud.component(j);
  return components;
}

std::array<double, 2> normal_pair(const Random& random, uint64_t index) {
  PlanePoints normals;
  draw_normals(random, index, 1, normals);
  return {normals.x[0], normals.y[0]};
}

std::optional<Table> formats::generate(const ReadRequest& request) {
  const std::string_view location = request.source.location;
  const std::optional<Settings> given = settings_of(location);
  if (!given) return std::nullopt;
  const Settings& settings = *given;

  Table table;
  table.name = location.substr(0, location.find(':'));
  table.format = fmt::format("generated, with k={}, d={}, seed={}", settings.k, settings.d, settings.seed);
  table.generated = true;
  table.rows = std::min(settings.n, request.most_rows);
  table.k = settings.k;
  for (size_t axis = 0; axis < settings.d; ++axis) {
    table.columns.push_back({settings.d > 2 ? fmt::format("x{}", axis) : axis == 0 ? "x" : "y"});
  }
  if (settings.shape != Shape::uniform) {
    Column& truth = table.columns.emplace_back(Column{"truth", ColumnKind::text});
    for (size_t j = 0; j < settings.k; ++j) truth.levels.push_back(std::to_string(j));
  }
  table.read = [cloud = std::make_shared<const PointGenerator>(settings)](
                   std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    cloud->read(columns, first, count, out);
  };
  return table;
}

}  // namespace kstep
