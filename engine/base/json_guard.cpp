// Guards the JSON parser against text that would exhaust the stack or the memory.
#include "engine/base/json_guard.h"

#include "engine/base/memory.h"

namespace kstep {

bool nests_too_deeply(std::string_view json) {
  constexpr int64_t kDeepest = 32;
  uint64_t bytes = 2 * json.size();  // an estimate of the parsed form
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++i;
    if (quoted) continue;
    if (c == ',') bytes += 48;  // one more value, in a vector whose capacity may just have doubled
    if (c == '"' || c == ':' || c == '[' || c == '{') bytes += 80;
    depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    if (depth > kDeepest) return true;
  }
  require_memory(bytes, "reading the JSON");
  return false;
}

}  // namespace kstep
