// Small tables whose fits can be worked out by hand.
#pragma once

#include <string>

namespace kstep::test {

// Three pairs. From rows 0, 1 and 3, k-means sticks with the left pair split and the right two joined, at an
// inertia of 68. The best is 6.
inline const std::string kPairs = "x,y,name\n0,0,a\n0,2.0,a\n10,0,b\n10,2,b\n10,8,c\n10,10,c\n";
inline const std::string kStuckStart = " --init rows:0,1,3";

// A grid of 5 × 5, and then rows 25 to 28, which are all (12, 9).
inline std::string grid_and_heap() {
  std::string text = "x,y\n";
  for (int i = 0; i < 25; ++i) text += std::to_string(i % 5) + "," + std::to_string(i / 5) + "\n";
  return text + "12,9\n12,9\n12,9\n12,9\n";
}

}  // namespace kstep::test
