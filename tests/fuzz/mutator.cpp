// Half of the changes to an input keep its syntax, so that they get past the parser's first checks: a word
// becomes an awkward value or another word, or a line is dropped or repeated.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives the names
extern "C" size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t most, unsigned int seed) {
  constexpr const char* kAwkward[] = {"0",
                                      "-1",
                                      "1",
                                      "2",
                                      "7",
                                      "0.5",
                                      "1e308",
                                      "-1e308",
                                      "1e39",
                                      "1e-39",
                                      "1e-320",
                                      "1e17",
                                      "65536",
                                      "2147483647",
                                      "nan",
                                      "inf",
                                      "null",
                                      "4294967296",
                                      "18446744073709551615",
                                      "true",
                                      "[]",
                                      "{}",
                                      "\"\"",
                                      "[[0]]",
                                      ""};
  std::mt19937 random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, most);

  std::string text(bytes, bytes + size);
  const auto some_piece = [&](const char* edges) {
    const size_t at = random() % size;
    const size_t first = text.find_last_of(edges, at) + 1;
    return std::pair(first, std::min(text.find_first_of(edges, first), size) - first);
  };
  if (random() % 6 == 0) {
    const auto [first, length] = some_piece("\n");
    const std::string line = text.substr(first, length) + '\n';
    random() % 2 == 0 ? text.erase(first, length + 1) : text.insert(some_piece("\n").first, line);
  } else {
    constexpr const char* kEdges = " \t\r\n,;:=()[]{}\"'";
    const auto [first, length] = some_piece(kEdges);
    const auto [other, other_length] = some_piece(kEdges);
    text.replace(
        first, length,
        random() % 3 == 0 ? text.substr(other, other_length) : kAwkward[random() % std::size(kAwkward)]);
  }
  return text.copy(reinterpret_cast<char*>(bytes), most);
}
// NOLINTEND(readability-identifier-naming)
