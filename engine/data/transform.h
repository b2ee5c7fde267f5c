// The functions that can be applied to a column before it is scaled.
#pragma once

#include <string>
#include <vector>

namespace kstep {

enum class TransformKind { none, log, log1p, sqrt };
inline const std::vector<std::string> kTransformNames = {"none", "log", "log1p", "sqrt"};

// NaN if the value is outside the function's domain.
double transformed(TransformKind kind, double value);
// The inverse. NaN if no finite number is transformed into `value`.
double untransformed(TransformKind kind, double value);
// As in "log1p(Sales)".
std::string transformed_name(TransformKind kind, const std::string& column);

// A transform as the user asks for it, such as "Sales=log1p".
struct Transform {
  static constexpr const char* kEveryColumn = "*";

  std::string column;  // a name, a number, or `kEveryColumn` for all that are fitted
  TransformKind kind = TransformKind::none;

  bool operator==(const Transform&) const = default;
};

Transform parse_transform(std::string_view text);
std::string text_of(const Transform& transform);

}  // namespace kstep
