// Takes the lists of numbers out of JSON text, and parses them in parallel. A wide model has millions of
// numbers, for which the JSON library would take one thread and a node each.
#pragma once

#include <string>
#include <vector>

namespace kstep {

struct NumberLists {
  // The text with [i] in place of `lists[i]`. No other list in it consists of one unsigned integer. It is
  // valid JSON exactly if the whole text is.
  std::string rest;
  std::vector<std::vector<double>> lists;
};

NumberLists take_number_lists(const std::string& json);

}  // namespace kstep
