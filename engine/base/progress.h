// How a long job tells another thread where it is, and learns that it should stop.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

namespace kstep {

// Every member may be called from any thread.
class Progress {
 public:
  struct State {
    std::string task;
    double fraction = -1;  // negative where the amount of work is unknown
  };

  Progress() = default;
  // For a part of `job` whose tasks are not shown. It is cancelled when `job` is, which must outlive it.
  explicit Progress(const Progress* job) : job_(job) {}

  // Starts a task of `total` units (0: unknown). Throws Cancelled, as `advance` and `check` do.
  void begin(std::string task, uint64_t total = 0);
  void advance(uint64_t units = 1);
  void check() const;

  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_ || (job_ != nullptr && job_->cancelled()); }
  State state() const;

 private:
  const Progress* job_ = nullptr;
  mutable std::mutex mutex_;
  std::string task_;
  uint64_t total_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace kstep
