// Loops over the CPU's threads. The only place that knows which thread library is used.
#pragma once

#include <cstddef>
#include <functional>

namespace kstep {

// Caps the threads of every later loop in this process; 0 lifts the cap.
void limit_threads(int threads);
int thread_count();

// Calls body(i) for each i in [0, count), in no fixed order. Rethrows what a call throws.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

// Cuts [0, count) into consecutive slices. The cuts depend on the arguments alone, never on the number of
// threads, so floating-point results that are added slice by slice repeat bit for bit.
class Slices {
 public:
  Slices(size_t count, size_t least_length, size_t most_slices);

  size_t size() const { return (count_ + length_ - 1) / length_; }
  size_t length() const { return length_; }
  void run(const std::function<void(size_t slice, size_t begin, size_t end)>& body) const;

 private:
  size_t count_;
  size_t length_;
};

}  // namespace kstep
