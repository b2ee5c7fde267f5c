// What to tell the user about an exception.
#include "engine/base/errors.h"

#include <cstdio>

namespace kstep {

Problem Problem::of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {"the machine ran out of memory. Use fewer rows or columns, or close other programs.", 3};
  }
  if (dynamic_cast<const Cancelled*>(&error) != nullptr)
    return {error.what(), 130};  // as a shell reports Ctrl-C
  const auto* own = dynamic_cast<const Error*>(&error);
  return {own != nullptr ? own->message() : error.what(),
          dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3};
}

Problem Problem::of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    return of(error);
  }
}

int report_failure(const std::exception& error) noexcept {
  const Problem problem = Problem::of(error);
  std::fprintf(stderr, "kstep: %s\n", as_flags(problem.message).c_str());
  return problem.exit_status;
}

}  // namespace kstep
