// Another program, started with no shell, and the pipes that lead to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/descriptor.h"

namespace kstep {

// No other program inherits either end, unless it is named in `ProcessOptions`.
struct Pipe {
  static Pipe open();  // throws a MachineError
  // The ends of two pipes that we have inherited, from a text such as "3,4". Throws an InputError that names
  // `option`.
  static Pipe inherited(const std::string& numbers, const std::string& option);

  Descriptor reading;
  Descriptor writing;
};

struct ProcessOptions {
  // One of our descriptors, and the number that it has in the program.
  struct Inherited {
    int ours = -1;
    int theirs = -1;
  };

  std::vector<std::string> arguments;    // the first is the program, which is looked for on PATH
  std::vector<Inherited> descriptors;    // standard input is empty unless it is named here
  std::vector<std::string> environment;  // NAME=VALUE, in addition to our own
};

// How a program ended: by a signal if that is not 0, and otherwise with the status `code`.
struct ExitStatus {
  int code = 0;
  int signal = 0;

  bool succeeded() const { return code == 0 && signal == 0; }
  // "exited with status 1", or "was ended by SIGSEGV (Segmentation fault)"
  std::string words() const;
};

// Whether a debugger has stopped this process, or any process of this group. It looks at every process of the
// machine.
bool is_stopped_by_debugger(int process_id, std::optional<int> group_id);

// The program leads a process group of its own, so that ending it also ends the programs that it started. The
// group also gets SIGTERM if we are killed. It is for one thread at a time.
class Process {
 public:
  // Throws std::system_error if the program cannot be started. The caller knows the remedy.
  explicit Process(const ProcessOptions& options);
  ~Process() { end(); }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int id() const { return id_; }
  std::optional<ExitStatus> status() const;  // empty while it runs
  // Throws Cancelled when `progress` is cancelled.
  ExitStatus wait(const Progress& progress) const;

 private:
  // Sends the group SIGTERM, and SIGKILL if any of it is left after two seconds.
  void end() const;

  int id_ = -1;
  Descriptor open_while_we_live_;
};

}  // namespace kstep
