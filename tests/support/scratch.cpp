// A temporary folder that lasts as long as a test needs it.
#include "tests/support/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "engine/base/files.h"

namespace kstep::test {

Scratch::Scratch() : folder_((std::filesystem::temp_directory_path() / "kstep-test-XXXXXX").string()) {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const { return folder_ + "/" + std::string(name); }

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  write_file(path(name), bytes);
  return path(name);
}

std::string Scratch::read(std::string_view name) const { return read_file(path(name), uint64_t{1} << 30); }

}  // namespace kstep::test
