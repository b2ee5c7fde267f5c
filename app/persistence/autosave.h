// A window's autosave file, and those that windows left behind when they crashed or were killed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace kstep {

// A lock that dies with the process tells a living window's file from an abandoned one.
class Autosave {
 public:
  // In $XDG_STATE_HOME, or else in ~/.local/state. Empty if there is no home.
  static std::string usual_folder();

  // Touches nothing until `claim`.
  explicit Autosave(const std::string& folder);
  ~Autosave();  // removes the file, unless it is to be kept
  Autosave(const Autosave&) = delete;
  Autosave& operator=(const Autosave&) = delete;

  // Returns the path to write to. Throws if the folder cannot be used.
  std::string claim();
  void remove() const;
  void keep() { kept_ = true; }

  // The newest file that was left behind, if any.
  const std::optional<std::string>& abandoned() const { return abandoned_; }
  const std::string& abandoned_at() const { return abandoned_at_; }  // "25 Dec, 14:02"
  void ignore_abandoned() { abandoned_.reset(); }                    // it is offered again at the next start
  void discard_abandoned();
  void take_over_abandoned();

 private:
  std::filesystem::path stem_;
  int lock_ = -1;
  bool kept_ = false;
  std::optional<std::string> abandoned_;
  std::string abandoned_at_;
};

}  // namespace kstep
