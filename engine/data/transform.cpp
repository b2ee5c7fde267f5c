// The functions that can be applied to a column before it is scaled.
#include "engine/data/transform.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

double transformed(TransformKind kind, double value) {
  switch (kind) {
    case TransformKind::none: return value;
    case TransformKind::log: return value > 0 ? std::log(value) : NAN;
    case TransformKind::log1p: return value > -1 ? std::log1p(value) : NAN;
    case TransformKind::sqrt: return value >= 0 ? std::sqrt(value) : NAN;
  }
  return NAN;
}

double untransformed(TransformKind kind, double value) {
  double source = value;
  switch (kind) {
    case TransformKind::none: break;
    case TransformKind::log: source = std::exp(value); break;
    case TransformKind::log1p: source = std::expm1(value); break;
    case TransformKind::sqrt: source = value >= 0 ? value * value : NAN; break;
  }
  // Far out, the result overflows or is rounded onto the edge of the domain.
  return std::isfinite(transformed(kind, source)) ? source : NAN;
}

std::string transformed_name(TransformKind kind, const std::string& column) {
  if (kind == TransformKind::none) return column;
  return fmt::format("{}({})", kTransformNames[static_cast<size_t>(kind)], column);
}

Transform parse_transform(std::string_view text) {
  const size_t equals = text.rfind('=');  // a column's name may have one too
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw InputError(fmt::format(
        "{} is not a transform. Write a column, = and log, log1p or sqrt, as in 'Sales=log1p'. The column * "
        "stands for all that are fitted.",
        quote(text)));
  }
  const size_t kind = parse_choice("a transform", trim(text.substr(equals + 1)), kTransformNames);
  return {std::string(trim(text.substr(0, equals))), static_cast<TransformKind>(kind)};
}

std::string text_of(const Transform& transform) {
  return transform.column + '=' + kTransformNames[static_cast<size_t>(transform.kind)];
}

}  // namespace kstep
