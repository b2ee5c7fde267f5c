// The back ends that need no GPU.
#include "tests/support/rig.h"

const std::vector<std::string>& kstep::test::backends() {
  static const std::vector<std::string> names{"reference", "cpu"};
  return names;
}
