// Reads the markup of emphasis and mathematics.
#include "app/view/rich_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Symbols = std::map<std::string_view, std::string_view>;

// As in print, the small Greek letters are italic, and all other symbols are upright.
const Symbols kItalicSymbols = {
    {"alpha", "α"}, {"beta", "β"},    {"gamma", "γ"}, {"delta", "δ"},  {"epsilon", "ε"}, {"varepsilon", "ε"},
    {"zeta", "ζ"},  {"eta", "η"},     {"theta", "θ"}, {"iota", "ι"},   {"kappa", "κ"},   {"lambda", "λ"},
    {"mu", "μ"},    {"nu", "ν"},      {"xi", "ξ"},    {"pi", "π"},     {"rho", "ρ"},     {"sigma", "σ"},
    {"tau", "τ"},   {"upsilon", "υ"}, {"phi", "φ"},   {"varphi", "φ"}, {"chi", "χ"},     {"psi", "ψ"},
    {"omega", "ω"}, {"ell", "ℓ"}};
const Symbols kUprightSymbols = {
    {"Gamma", "Γ"}, {"Delta", "Δ"},   {"Theta", "Θ"},       {"Lambda", "Λ"},      {"Xi", "Ξ"},
    {"Pi", "Π"},    {"Sigma", "Σ"},   {"Phi", "Φ"},         {"Psi", "Ψ"},         {"Omega", "Ω"},
    {"sum", "∑"},   {"prod", "∏"},    {"int", "∫"},         {"partial", "∂"},     {"infty", "∞"},
    {"in", "∈"},    {"propto", "∝"},  {"nabla", "∇"},       {"equiv", "≡"},       {"lceil", "⌈"},
    {"rceil", "⌉"}, {"le", "≤"},      {"leq", "≤"},         {"ge", "≥"},          {"geq", "≥"},
    {"ne", "≠"},    {"neq", "≠"},     {"approx", "≈"},      {"sim", "~"},         {"pm", "±"},
    {"times", "×"}, {"cdot", "·"},    {"to", "→"},          {"rightarrow", "→"},  {"leftarrow", "←"},
    {"dots", "…"},  {"ldots", "…"},   {"mid", "|"},         {"|", "‖"},           {"top", "T"},
    {"log", "log"}, {"ln", "ln"},     {"exp", "exp"},       {"det", "det"},       {"min", "min"},
    {"max", "max"}, {"arg", "arg"},   {"argmin", "argmin"}, {"argmax", "argmax"}, {"left", ""},
    {"right", ""},  {"quad", "    "}, {",", " "},           {";", " "},           {" ", " "},
    {"{", "{"},     {"}", "}"},       {"_", "_"},           {"%", "%"},           {"$", "$"}};

constexpr int kDeepestGroup = 16;

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }
bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t'; }

class MarkupReader {
 public:
  explicit MarkupReader(std::string_view markup) : rest_(markup) {}

  RichText read() {
    TextStyle style;
    while (!rest_.empty()) {
      if (accept("\\*") || accept("\\$") || accept("\\%") || accept("\\\\")) {
        add({rest_.data() - 1, 1}, style, false);
      } else if (rest_.size() > 1 && rest_[0] == '\\' &&
                 (is_letter(rest_[1]) || rest_[1] == '(' || rest_[1] == '[')) {
        throw InputError(fmt::format(
            R"({} is TeX, which is read only between dollars. Write $x$, **bold** or *italic*, or \\ for a backslash.)",
            quote(rest_.substr(0, rest_.find_first_of(" {\n")))));
      } else if (accept_emphasis("**", style.bold)) {
        style.bold = !style.bold;
      } else if (accept_emphasis("*", style.italic)) {
        style.italic = !style.italic;
      } else if (accept("$")) {
        read_formula({.bold = style.bold});
      } else {
        add(take_character(rest_), style, false);
      }
    }
    if (style.bold || style.italic) {
      throw InputError(
          fmt::format("{0} begins emphasis that never ends. Add the closing {0}, or write \\* for a star.",
                      style.bold ? "**" : "*"));
    }
    return std::move(runs_);
  }

 private:
  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  // A star that a blank follows begins no emphasis, so that 2 * 3 stays as it is.
  bool accept_emphasis(std::string_view stars, bool is_open) {
    return (is_open || (rest_.size() > stars.size() && !is_blank(rest_[stars.size()]))) && accept(stars);
  }

  std::string_view take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void add(std::string_view text, const TextStyle& style, bool is_mathematics) {
    if (runs_.empty() || runs_.back().style != style || runs_.back().is_mathematics != is_mathematics)
      runs_.push_back({"", style, is_mathematics});
    runs_.back().text += text;
  }

  void read_formula(const TextStyle& style) {
    const std::string_view end = accept("$") ? "$$" : "$";
    while (!accept(end)) read_atom(style, true, 0);
  }

  // Reads one character, command, script or group. Where `has_variables`, letters are italic.
  void read_atom(TextStyle style, bool has_variables, int depth) {
    if (rest_.empty() || rest_[0] == '\n')
      throw InputError("a formula has no end. Add the closing $, or write \\$ for a dollar sign.");
    if (rest_[0] == '$' || rest_[0] == '}' || depth > kDeepestGroup)
      throw InputError("a formula is incomplete. Close each { with }, and put something after each _ and ^.");
    if (accept("{")) {
      while (!accept("}")) read_atom(style, has_variables, depth + 1);
    } else if (rest_[0] == '_' || rest_[0] == '^') {
      style.rise += (take(1) == "^" ? 1.0F : -1.0F) / (style.is_script ? 2.0F : 1.0F);
      style.is_script = true;
      read_atom(style, has_variables, depth + 1);
    } else if (accept("\\")) {
      read_command(style, has_variables, depth + 1);
    } else {
      const std::string_view character = take_character(rest_);
      const bool is_greek = std::ranges::count(kItalicSymbols, character, &Symbols::value_type::second) > 0;
      style.italic = has_variables && (is_letter(character[0]) || is_greek);
      add(has_variables && character == "-" ? "−" : character, style, true);
    }
  }

  void read_command(TextStyle style, bool has_variables, int depth) {
    const auto letters = static_cast<size_t>(std::ranges::find_if_not(rest_, is_letter) - rest_.begin());
    const std::string_view name = letters > 0 ? take(letters) : take_character(rest_);
    if (name == "text" || name == "mathrm" || name == "operatorname") return read_atom(style, false, depth);
    if (name == "mathcal") return read_atom(style, has_variables, depth);
    if (name == "mathbf" || name == "boldsymbol") {
      style.bold = true;
      return read_atom(style, name != "mathbf", depth);
    }
    style.italic = kItalicSymbols.contains(name);
    if (!style.italic && !kUprightSymbols.contains(name)) {
      throw InputError(fmt::format("a formula cannot show \\{}. {}", printable(name),
                                   name.ends_with("frac")
                                       ? "Write a fraction as a / b."
                                       : "Type the symbol itself, or write it another way."));
    }
    add((style.italic ? kItalicSymbols : kUprightSymbols).at(name), style, true);
  }

  std::string_view rest_;
  RichText runs_;
};

}  // namespace

RichText parse_rich_text(std::string_view markup) { return MarkupReader(markup).read(); }

std::string plain_text(std::span<const TextRun> runs) {
  std::string text;
  for (const TextRun& run : runs) text += run.text;
  return text;
}

}  // namespace kstep
