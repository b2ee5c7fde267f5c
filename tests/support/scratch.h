// A temporary folder that lasts as long as a test needs it.
#pragma once

#include <string>
#include <string_view>

namespace kstep::test {

class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::string& folder() const { return folder_; }
  std::string path(std::string_view name) const;
  std::string write(std::string_view name, std::string_view bytes) const;  // returns the path
  std::string read(std::string_view name) const;

 private:
  std::string folder_;
};

}  // namespace kstep::test
