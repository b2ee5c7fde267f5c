// Checks that memory is available before a large allocation, and makes large arrays cheaper to fill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kstep {

// Throws a MachineError if the host has less than `bytes` available. Linux grants any allocation and kills
// the process later, so large ones ask first.
void require_memory(uint64_t bytes, std::string_view purpose,
                    std::string_view remedy = "Use fewer rows or columns.");

// Asks for huge pages under a large array that is about to be filled, which saves most of its page faults.
void prefer_huge_pages(void* memory, uint64_t bytes);

// Maps the pages of a fresh allocation in one call, which is cheaper than a page fault for each. Where the
// kernel cannot, they are mapped on first use as usual.
void map_pages(void* begin, size_t bytes);

// Has the allocator keep freed buffers of up to 32 MB. It would otherwise return many to the kernel, and each
// pass would take their page faults again. Call it at the start of a program.
void keep_freed_memory();

}  // namespace kstep
