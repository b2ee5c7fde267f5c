// Loops over the CPU's threads, through oneTBB.
#include "engine/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>
#include <mutex>

namespace kstep {

void limit_threads(int threads) {
  static std::mutex mutex;
  static std::unique_ptr<tbb::global_control> limit;
  const std::lock_guard lock(mutex);
  limit.reset();
  if (threads > 0) {
    limit = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
  }
}

int thread_count() {
  const size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::this_task_arena::max_concurrency());
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1 || thread_count() == 1) {
    for (size_t i = 0; i < count; ++i) body(i);
  } else {
    tbb::parallel_for(size_t{0}, count, body);
  }
}

Slices::Slices(size_t count, size_t least_length, size_t most_slices) : count_(count) {
  most_slices = std::max<size_t>(most_slices, 1);
  length_ = std::max({size_t{1}, least_length, (count + most_slices - 1) / most_slices});
}

void Slices::run(const std::function<void(size_t, size_t, size_t)>& body) const {
  parallel_for(size(), [&](size_t i) { body(i, i * length_, std::min(count_, (i + 1) * length_)); });
}

}  // namespace kstep
