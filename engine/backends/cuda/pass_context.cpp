// The stream and the scratch memory that the passes of one CUDA back end use in turn.
#include "engine/backends/cuda/pass_context.h"

#include <utility>

#include "engine/cluster/cluster_slices.h"

namespace kstep::cuda {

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
  auto* totals = static_cast<double*>(double_totals_.reserve(size * sizeof(double)));
  reduce_partial_sums(stream, partials, totals);
  stream.wait();
  return {totals, totals + size};
}

void PassContext::queue_exact_sums(const ModelView& centroids,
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
  reduce_replicas(stream, sums,
                  ExactTotals(exact_totals_.reserve(ExactTotals::bytes_for(sums.k, sums.d)), sums.k, sums.d));
  zeroed_cells_ = count;
}

void PassContext::collect_exact_sums(ExactSums& exact) {
  const size_t k = exact.counts.size();
  const size_t d = view.d;
  const ExactTotals totals(exact_totals_.get(), k, d);
  stream.wait();
  exact.changed += *totals.changed;
  cluster_slices(k, d).run([&](size_t, size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c) exact.counts[c] += totals.counts[c];
    for (size_t i = begin * d; i < end * d; ++i) exact.sums[i] += totals.sum(i);
  });
}

std::vector<uint32_t> PassContext::select_top_k(size_t count,
                                                const std::function<void(const DeviceTopK&)>& pass) {
  pass(DeviceTopK{keys_.fill_bytes(count, 0xFF, stream), static_cast<uint32_t>(count)});
  TopK top_k(count);
  for (const uint64_t key : keys_.download(count, stream)) top_k.offer(key);
  return top_k.points();
}

}  // namespace kstep::cuda
