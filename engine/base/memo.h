// A value that is slow to make, and is made once, by whichever thread first asks for it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

namespace kstep {

template <typename T>
class Memo {
 public:
  // `make` returns a shared pointer, which may be null. If it throws, the next caller tries again.
  template <typename Make>
  std::shared_ptr<const T> get(const Make& make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<std::shared_ptr<const T>> value_;
};

}  // namespace kstep
