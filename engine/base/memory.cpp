// Checks that memory is available before a large allocation, and makes large arrays cheaper to fill.
#include "engine/base/memory.h"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <optional>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

namespace {

// Reads a file under /proc or /sys, and returns the number after `key` or, with no key, the first number.
std::optional<uint64_t> reported(const char* path, std::string_view key = "") {
  std::ifstream report(path);
  for (std::string word; !key.empty() && report >> word && word != key;) {
  }
  uint64_t number = 0;
  return report >> number ? std::optional(number) : std::nullopt;
}

// The free bytes under the tightest of three limits: the machine's memory, a container's, and `ulimit -v`.
uint64_t free_memory() {
  const auto left = [](uint64_t limit, uint64_t used) { return limit - std::min(limit, used); };
  uint64_t free = reported("/proc/meminfo", "MemAvailable:").value_or(UINT64_MAX / 1024) * 1024;
  if (const std::optional<uint64_t> limit = reported("/sys/fs/cgroup/memory.max"))
    free = std::min(free, left(*limit, reported("/sys/fs/cgroup/memory.stat", "anon").value_or(0)));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    free = std::min(free, left(limit.rlim_cur, reported("/proc/self/status", "VmSize:").value_or(0) * 1024));
  return free;
}

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] uint64_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  size_t room = bytes;
  if (std::align(kHugePage, kHugePage, memory, room) != nullptr)
    madvise(memory, room - room % kHugePage, MADV_HUGEPAGE);
#endif
}

void require_memory(uint64_t bytes, std::string_view purpose, std::string_view remedy) {
  if (bytes < (uint64_t{64} << 20)) return;
  const uint64_t free = free_memory();
  if (bytes <= free) return;
  throw MachineError(fmt::format("{} needs {} of memory and {} is free. {}", purpose, in_bytes(bytes),
                                 in_bytes(free), remedy));
}

void map_pages([[maybe_unused]] void* begin, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, begin, bytes) != nullptr)
    madvise(begin, bytes / page * page, MADV_POPULATE_WRITE);
#endif
}

void keep_freed_memory() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 16 << 20);  // so that a heap grows in few system calls
#endif
}

}  // namespace kstep
