// Asking for memory before using it, and for the pages of large arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kstep {

// Throws a MachineError if the host has less than `bytes` available. Linux grants any allocation and kills
// the process later, so large ones ask first.
void require_memory(uint64_t bytes, std::string_view purpose,
                    std::string_view remedy = "Use fewer rows or columns.");

// For a large array that is about to be filled: far fewer page faults, where the system allows it.
void prefer_huge_pages(void* memory, uint64_t bytes);

// Takes fresh pages in one call, which is cheaper than a fault for each. If it fails, the faults do the job.
void map_pages(void* begin, size_t bytes);

}  // namespace kstep
