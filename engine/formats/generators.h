// Synthetic data, read as "NAME" or "NAME:n=1e8,k=16,d=2,seed=1".
#pragma once

#include <string>
#include <vector>

namespace kstep {

struct Generator {
  std::string name, title;
};

const std::vector<Generator>& generators();

}  // namespace kstep
