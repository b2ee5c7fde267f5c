// Runs a function in a copy of this process, for a library that can crash or loop on a damaged file.
#pragma once

#include <functional>

#include "engine/base/descriptor.h"
#include "engine/base/text.h"

namespace kstep {

// The copy has only the calling thread, so the function must use no other, and take no lock that one might
// hold.
class ForkedWriter {
 public:
  // `work` is ended if it computes for `most_seconds` of processor time without writing.
  ForkedWriter(const std::function<void(const TextSink& write)>& work, double most_seconds);
  ~ForkedWriter();
  ForkedWriter(const ForkedWriter&) = delete;
  ForkedWriter& operator=(const ForkedWriter&) = delete;

  // Takes the next bytes that `work` writes, and returns false if it ends or crashes before that many. If it
  // has thrown instead, this throws an InputError or a MachineError with the same message. It throws a
  // MachineError if the copy is killed.
  bool read(char* out, size_t count, const Progress& progress);

 private:
  bool read_pipe(char* out, size_t count, const Progress& progress) const;

  int id_ = -1;
  Descriptor pipe_;
  size_t left_in_message_ = 0;
};

}  // namespace kstep
