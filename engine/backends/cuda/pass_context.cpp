// The stream and the scratch memory that the passes of one CUDA back end use in turn.
#include "engine/backends/cuda/pass_context.h"

#include <utility>

#include "engine/base/parallel.h"

namespace kstep::cuda {
namespace {

// Puts the digits together, and adds them to `exact`. `cells` is one replica of `layout`, on the host.
void add_digits(const AtomicSums& layout, const unsigned long long* cells, ExactSums& exact) {
  constexpr size_t kLeastSumsInSlice = 32768;
  exact.changed += cells[AtomicSums::kChangedAt];
  const Slices slices(layout.k, std::max<size_t>(1, kLeastSumsInSlice / layout.d), 64);
  slices.run([&](size_t, size_t begin, size_t end) {
    for (auto c = static_cast<uint32_t>(begin); c < end; ++c) {
      exact.counts[c] += static_cast<int64_t>(cells[layout.cluster_at(c)]);
      for (uint32_t j = 0; j < layout.d; ++j) {
        Fixed sum = 0;
        for (uint32_t digit = AtomicSums::kDigits; digit-- > 0;)
          sum = sum * (Fixed{1} << 32) + static_cast<int64_t>(cells[layout.sum_at(c, j, digit)]);
        exact.sums[size_t{c} * layout.d + j] += sum;
      }
    }
  });
}

}  // namespace

size_t PassContext::blocks_per_batch(const ModelView& model, size_t min_blocks) const {
  constexpr size_t kMultiplyAdds = size_t{1} << 35;  // in a batch
  const size_t per_block = size_t{model.k} * model.record_size() * kBlockPoints;
  return std::min(view.blocks(), std::max(min_blocks, kMultiplyAdds / per_block));
}

std::vector<double> PassContext::sum_doubles(size_t size, size_t batch_blocks, size_t max_slices,
                                             const std::function<void(const PartialSums&)>& pass) {
  const size_t blocks_per_slice = (batch_blocks + max_slices - 1) / max_slices;
  const size_t count = (batch_blocks + blocks_per_slice - 1) / blocks_per_slice;
  const PartialSums partials{.values = partial_sums_.fill_bytes(count * size, 0, stream),
                             .size = size,
                             .count = count,
                             .blocks_per_slice = blocks_per_slice};
  pass(partials);
  auto* totals = static_cast<double*>(results_.reserve(size * sizeof(double)));
  reduce_partial_sums(stream, partials, totals);
  stream.wait();
  return {totals, totals + size};
}

void PassContext::sum_exactly(const ModelView& centroids, ExactSums& exact,
                              const std::function<void(const AtomicSums&)>& pass) {
  constexpr size_t kCellBudget = 65536;  // for all replicas together
  AtomicSums sums{.k = centroids.k, .d = centroids.d, .largest_whole = 0x1p62F / static_cast<float>(view.n)};
  sums.replicas = static_cast<uint32_t>(
      std::clamp<size_t>(kCellBudget / sums.replica_size(), 1, AtomicSums::kMaxReplicas));
  const size_t count = sums.replicas * sums.replica_size();
  // reduce_replicas zeroes the cells, which saves a call to the driver here. A pass that throws never gets
  // there.
  const bool zeroed = std::exchange(zeroed_cells_, 0) >= count;
  sums.cells = zeroed ? cells_.get() : cells_.fill_bytes(count, 0, stream);
  pass(sums);
  auto* totals = static_cast<unsigned long long*>(results_.reserve(sums.replica_size() * sizeof(uint64_t)));
  reduce_replicas(stream, sums, totals);
  stream.wait();
  zeroed_cells_ = count;
  add_digits(sums, totals, exact);
}

std::vector<uint32_t> PassContext::select_top_k(size_t count,
                                                const std::function<void(const DeviceTopK&)>& pass) {
  pass(DeviceTopK{keys_.fill_bytes(count, 0xFF, stream), static_cast<uint32_t>(count)});
  TopK top_k(count);
  for (const uint64_t key : keys_.download(count, stream)) top_k.offer(key);
  return top_k.points();
}

}  // namespace kstep::cuda
