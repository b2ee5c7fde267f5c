// The findings about the open run, which a worker looks for once the run has ended.
#pragma once

#include "app/document/run.h"
#include "app/tasks/async_query.h"
#include "engine/findings/findings.h"

namespace kstep {

using Findings = std::shared_ptr<const std::vector<Finding>>;

// It shows no progress and takes no part in cancelling: the user did not ask for it, and need not wait for
// it.
class RunFindings {
 public:
  explicit RunFindings(Mailbox& mailbox) : queries_(mailbox) {}

  // Call it at every update.
  void follow(const Run& run);
  // For a workspace that only draws.
  void turn_off() { is_on_ = false; }

  bool pending() const { return query_.pending(); }
  // Null until the run has ended and been examined. It stays null for another program's trace.
  Findings list() const { return pending() ? nullptr : query_.latest(); }

 private:
  bool is_on_ = true;
  AsyncQueryGroup queries_;
  AsyncQuery<StepPtr, std::vector<Finding>> query_{queries_};
};

}  // namespace kstep
