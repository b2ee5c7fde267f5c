// The CUDA back end: sends a model to the card, launches a pass and reads back its sums.
#include <bit>
#include <utility>

#include "engine/backends/cuda/points.h"
#include "engine/backends/float32/float_backend.h"
#include "engine/base/memory.h"

namespace kstep::cuda {
namespace {

constexpr size_t kMostRows = 8192;                   // enough warps to fill any card
constexpr size_t kScratchBytes = size_t{128} << 20;  // for each of the rows, the offsets and the leads

// The stream and the scratch memory that the passes of one back end use in turn.
class Bench {
 public:
  Bench(std::shared_ptr<const Points> shared, int block_size)
      : points(std::move(shared)), view(points->view()), stream(block_size) {}

  ModelView upload(int slot, const PackedModel& model) { return models_.upload(slot, model, stream); }
  ModelView upload(int slot, const Model& model) { return upload(slot, PackedModel(model, points->data)); }

  // Runs pass(rows) and returns the sum of the rows, which are cut for `blocks` at a time.
  template <typename Pass>
  std::vector<double> sum_rows(size_t size, size_t blocks, size_t most_rows, const Pass& pass) {
    const size_t blocks_each = (blocks + most_rows - 1) / most_rows;
    const size_t count = (blocks + blocks_each - 1) / blocks_each;
    const Rows rows{rows_.fill_bytes(count * size, 0, stream), size, count, blocks_each};
    pass(rows);
    auto* totals = static_cast<double*>(inbox_.reserve(size * sizeof(double)));
    add_rows(stream, rows, totals);
    stream.wait();
    return {totals, totals + size};
  }

  // How many blocks of points make a launch of some tens of milliseconds, but at least `least`. A longer one
  // could not be cancelled, and would freeze the display that the card also drives.
  size_t blocks_per_launch(const ModelView& model, size_t least) const {
    constexpr size_t kTerms = size_t{1} << 35;
    return std::min(view.blocks(),
                    std::max(least, kTerms / (size_t{model.k} * model.record_size() * kBlockPoints)));
  }

  // Calls launch(part, first_block) for each stretch of so many blocks.
  template <typename Launch>
  void in_stretches(size_t blocks, Progress& progress, const Launch& launch) const {
    for (size_t first = 0; first < view.blocks(); first += blocks) {
      if (first > 0) {
        stream.wait();
        progress.advance(blocks);
      }
      const uint64_t count = std::min<uint64_t>(blocks * kBlockPoints, view.n - first * kBlockPoints);
      launch(PointsView{view.block(first), nullptr, count, view.d}, first);
    }
  }

  // Runs pass(tally) and returns what it added up.
  template <typename Pass>
  ExactSums tally(const ModelView& centres, const Pass& pass) {
    Tally tally{nullptr, centres.k, centres.d};
    tally.copies =
        static_cast<uint32_t>(std::clamp<size_t>(65536 / tally.copy_size(), 1, Tally::kMostCopies));
    const size_t count = tally.copies * tally.copy_size();
    // Only a pass that runs to its end leaves the cells zeroed.
    tally.cells =
        std::exchange(zeroed_cells_, 0) >= count ? cells_.get() : cells_.fill_bytes(count, 0, stream);
    pass(tally);
    auto* cells = static_cast<unsigned long long*>(inbox_.reserve(tally.copy_size() * sizeof(uint64_t)));
    fold_tally(stream, tally, cells);
    stream.wait();
    zeroed_cells_ = count;

    ExactSums sums(tally.k, tally.d);
    sums.changed = cells[Tally::kChanged];
    for (uint32_t c = 0; c < tally.k; ++c) {
      sums.counts[c] = static_cast<int64_t>(cells[tally.cluster_at(c)]);
      for (uint32_t j = 0; j < tally.d; ++j) {
        Fixed& sum = sums.sums[size_t{c} * tally.d + j];
        for (uint32_t digit = Tally::kDigits; digit-- > 0;) {
          sum = sum * (Fixed{1} << 32) + static_cast<int64_t>(cells[tally.sum_at(c, j) + digit]);
        }
      }
    }
    return sums;
  }

  // Runs pass(places) and returns the points that took them, best first.
  template <typename Pass>
  std::vector<uint32_t> top_k(size_t count, const Pass& pass) {
    pass(Places{ranks_.fill_bytes(count, 0xFF, stream), static_cast<uint32_t>(count)});
    TopK top_k(count);
    for (const uint64_t rank : ranks_.download(count, stream)) top_k.offer(rank);
    return top_k.points();
  }

  const std::shared_ptr<const Points> points;
  const PointsView view;
  const Stream stream;

 private:
  ModelSlots models_;
  Array<double> rows_;
  Array<unsigned long long> cells_;
  size_t zeroed_cells_ = 0;
  Array<unsigned long long> ranks_;
  Inbox inbox_;
};

class CudaMinDistances final : public MinDistances {
 public:
  explicit CudaMinDistances(Bench& bench) : bench_(bench), gaps_(bench.view.blocks() * kBlockPoints) {
    reset_gaps(bench_.stream, bench_.view, gaps_.get());
  }

  void lower(std::span<const double> centre) override {
    const ModelView model = bench_.upload(0, Model{centre.size(), {centre.begin(), centre.end()}});
    lower_gaps(bench_.stream, bench_.view, model.values, gaps_.get());
  }

  void measure(const Model& labelling, const Model& targets) override {
    measure_gaps(bench_.stream, bench_.view, bench_.upload(0, labelling), bench_.upload(1, targets),
                 gaps_.get());
  }

  std::vector<double> totals_with(const Model& candidates) override {
    return bench_.sum_rows(candidates.k(), bench_.view.blocks(), kMostRows, [&](const Rows& rows) {
      total_gaps_with(bench_.stream, bench_.view, gaps_.get(), bench_.upload(1, candidates), rows);
    });
  }

  double total_of_roots() override {
    return bench_.sum_rows(1, bench_.view.blocks(), kMostRows, [&](const Rows& rows) {
      total_gap_roots(bench_.stream, bench_.view, gaps_.get(), rows);
    })[0];
  }

  std::vector<uint32_t> winners(const WeightedSampler& sampler, size_t count) override {
    return bench_.top_k(count, [&](const Places& places) {
      run_race(bench_.stream, bench_.view, gaps_.get(), sampler, places);
    });
  }

 private:
  Bench& bench_;
  Array<float> gaps_;
};

class CudaBackend final : public FloatBackend {
 public:
  CudaBackend(const std::shared_ptr<const Points>& points, int block_size)
      : FloatBackend(points->data, points->tiled()), bench_(points, block_size), points_(*points) {}

  Labels label(const Model& model) override {
    const size_t n = data().n();
    require_memory(n * (model.is_mixture() ? 6 : 2), "labelling the points");
    const Array<uint16_t> clusters(n);
    const Array<float> probabilities(model.is_mixture() ? n : 0);
    label_points(bench_.stream, bench_.view, bench_.upload(0, model), clusters.get(), probabilities.get());
    Labels labels{clusters.download(n, bench_.stream)};
    if (model.is_mixture()) labels.probabilities = probabilities.download(n, bench_.stream);
    return labels;
  }

  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    const ModelView first = bench_.upload(0, a);
    const ModelView second = bench_.upload(1, b);
    crossed_.fill_bytes(a.k() * b.k(), 0, bench_.stream);
    const size_t blocks =
        std::min(bench_.blocks_per_launch(first, 1024), bench_.blocks_per_launch(second, 1024));
    bench_.in_stretches(blocks, progress, [&](const PointsView& part, size_t) {
      cross_labels(bench_.stream, part, first, second, crossed_.get());
    });
    return crossed_.download(a.k() * b.k(), bench_.stream);
  }

  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    const ModelView view = bench_.upload(0, model);
    return bench_.top_k(most, [&](const Places& places) {
      bench_.in_stretches(bench_.blocks_per_launch(view, 1024), progress,
                          [&](const PointsView& part, size_t first) {
                            first_members(bench_.stream, bench_.view, first * kBlockPoints, part.n, view,
                                          static_cast<uint32_t>(c), places);
                          });
    });
  }

  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<CudaMinDistances>(bench_);
  }

 private:
  ExactSums tile_pass(const PackedModel& centres, const PackedModel& previous,
                      Progress& /*progress*/) override {
    // In one copy, because a call to the driver takes as long as a small pass.
    std::vector<float> both = centres.values();
    both.insert(both.end(), previous.values().begin(), previous.values().end());
    return bench_.tally(centres.view(), [&](const Tally& tally) {
      const float* values = laid_out_.upload(both, bench_.stream);
      kmeans_on_tiles(bench_.stream, bench_.view, points_.tiles(), points_.quanta_per_unit.get(),
                      centres.view_at(values), previous.view_at(values + centres.values().size()),
                      open_leaves_.reserve(bench_.view.blocks()), tally);
    });
  }

  ExactSums dense_pass(const PackedModel& packed, bool fresh, Progress& progress) override {
    static_assert(kUnlabelled == 0xFFFF);
    if (fresh) labels_.fill_bytes(bench_.view.blocks() * kBlockPoints, 0xFF, bench_.stream);
    const ModelView centres = packed.view();
    std::vector<float> values = is_worth_screening(centres) ? screen_table(centres) : std::vector<float>();
    const size_t table_size = values.size();
    const std::vector<float> columns = centres_by_columns(centres);
    values.insert(values.end(), columns.begin(), columns.end());
    const float* table = laid_out_.upload(values, bench_.stream);
    return bench_.tally(centres, [&](const Tally& tally) {
      const auto launch = [&](const PointsView& part, size_t first) {
        const DensePass pass{part, points_.quanta_per_unit.get(), table + table_size,
                             labels_.get() + first * kBlockPoints, tally};
        table_size > 0 ? kmeans_screened(bench_.stream, pass, table) : kmeans_dense(bench_.stream, pass);
      };
      bench_.in_stretches(bench_.blocks_per_launch(centres, 1024), progress, launch);
    });
  }

  std::vector<double> moments_pass(const PackedModel& packed, bool in_double, Progress& progress) override {
    return points_.tiled() ? tile_moments(packed, in_double, progress)
                           : dense_moments(packed, in_double, progress);
  }

  std::vector<double> tile_moments(const PackedModel& packed, bool in_double, Progress& progress) {
    const ModelView model = bench_.upload(0, packed);
    const size_t rows_wanted = std::min(kMostRows, rows_that_fit(model));
    const size_t blocks = bench_.blocks_per_launch(model, rows_wanted);
    return bench_.sum_rows(model.totals_size(), blocks, rows_wanted, [&](const Rows& rows) {
      bench_.in_stretches(blocks, progress, [&](const PointsView& part, size_t first) {
        moments_on_tiles(bench_.stream, part, points_.leaves.get() + first, model, in_double, rows);
      });
    });
  }

  std::vector<double> dense_moments(const PackedModel& packed, bool in_double, Progress& progress) {
    const ModelView model = packed.view();
    const uint32_t height = in_double ? kTallestPanel : std::clamp(std::bit_ceil(model.d), 4U, kTallestPanel);
    const PanelsView panels{packed.view_at(laid_out_.upload(mixture_panels(model, height), bench_.stream)),
                            height};
    const bool spills = offsets_size(panels) > kMostHeldOffsets;
    const size_t most_warps = spills ? kScratchBytes / (offsets_size(panels) * sizeof(float)) : kMostRows;
    const size_t rows_wanted = std::clamp<size_t>(most_warps / model.k, 1, rows_that_fit(model));
    const size_t block_bytes = kBlockPoints * sizeof(Lead) + size_t{model.k} * kBlockPoints / 8;
    const size_t blocks = std::min(bench_.blocks_per_launch(model, 256), kScratchBytes / block_bytes);
    const size_t points = blocks * kBlockPoints;
    const Sharing sharing{leads_.reserve(points), objectives_.reserve(points / kScoredPoints),
                          marks_.reserve(model.k * points / 32), points / 32};
    return bench_.sum_rows(model.totals_size(), blocks, rows_wanted, [&](const Rows& rows) {
      float* spilled = spills ? offsets_.reserve(rows.count * model.k * offsets_size(panels)) : nullptr;
      bench_.in_stretches(blocks, progress, [&](const PointsView& part, size_t) {
        score_dense(bench_.stream, part, panels, sharing);
        moments_dense(bench_.stream, part, panels, in_double, sharing, spilled, rows);
      });
    });
  }

  static size_t rows_that_fit(const ModelView& model) {
    return std::max<size_t>(kScratchBytes / (model.totals_size() * sizeof(double)), 1);
  }

  Bench bench_;
  const Points& points_;
  Array<float> laid_out_;  // the model of the latest pass, as that pass reads it
  Array<uint32_t> open_leaves_;
  Array<uint16_t> labels_;
  Array<uint32_t> crossed_;
  Array<Lead> leads_;
  Array<double2> objectives_;
  Array<uint32_t> marks_;
  Array<float> offsets_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size) {
  return std::make_unique<CudaBackend>(points, block_size);
}

}  // namespace kstep::cuda
