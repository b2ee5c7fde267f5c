// The failures that a user can meet. Each message gives the cause, then the remedy.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include "engine/base/setting.h"

namespace kstep {

// `message` may mention settings (see setting.h). `what` has them worded as flags.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(as_flags(message)), message_(message) {}

  std::string message() const { return message_.what(); }

 private:
  std::runtime_error message_;  // holds the text in a form that is copied without throwing
};

// Bad data, options or commands: exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

// The machine could not do it (memory, device, disk): exit status 3.
class MachineError : public Error {
 public:
  using Error::Error;
};

// The GPU has failed or has no memory left. The CPU may still be able to do the work.
class DeviceError : public MachineError {
 public:
  DeviceError(const std::string& cause, const std::string& remedy)
      : MachineError(cause + " " + remedy), cause_length_(cause.size()) {}

  std::string cause() const { return message().substr(0, cause_length_); }

 private:
  size_t cause_length_;
};

// Thrown by Progress to unwind a job that was cancelled.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

// What to tell the user about any exception, and the exit status that goes with it.
struct Problem {
  std::string message;  // may mention settings, which the front end must word
  int exit_status = 0;

  static Problem of(const std::exception& error);
  static Problem of(const std::exception_ptr& failure);
};

// For `main`: prints the problem and returns the status.
int report_failure(const std::exception& error) noexcept;

}  // namespace kstep
