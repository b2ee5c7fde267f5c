// Wall-clock time for --timing and the status bar.
#pragma once

#include <chrono>
#include <utility>

namespace kstep {

class Stopwatch {
 public:
  double elapsed_ms() const { return Milliseconds(Clock::now() - start_).count(); }

  // The time since the start or the last lap.
  double lap_ms() {
    const Clock::time_point now = Clock::now();
    return Milliseconds(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  Clock::time_point start_ = Clock::now();
};

}  // namespace kstep
