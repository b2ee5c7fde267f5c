// The words and numbers that explain a point.
#include "app/scene/point_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep {

std::string point_remark(const ExplainedPoint& explained, const Step& shown, const Comparison* comparison) {
  if (comparison != nullptr && explained.compared_cluster)
    return fmt::format("in {} on the right",
                       colour_number(*explained.compared_cluster, comparison->colour_map));
  if (!shown.labelling) return "not assigned yet";
  // After an update, the scores are those of the centroids as they were at the last assignment.
  return shown.labelling != shown.model ? "as last assigned" : "";
}

// Worked out from the logarithm, since a far point's density is too small for a double.
std::string density_text(double log_density) {
  const double power = log_density / std::numbers::ln10;
  if (power > -3 && power < 4) return rounded(std::exp(log_density), 3);
  if (power < -9999) return "0";
  return fmt::format("{:.1f}e{:.0f}", std::min(9.9, std::pow(10, power - std::floor(power))),
                     std::floor(power));
}

std::string value_text(const Field& field, const Dataset& data) {
  constexpr size_t kMostBytes = 400;  // more than any tooltip has room for
  if (field.value.empty()) return "missing";
  const std::optional<double> number = to_number(field.value);
  // Whole numbers may be identifiers, which need all their digits.
  if (number && field.value.size() > 8 && field.value.find('.') != std::string::npos) {
    // A value from a float32 array reads as it would have been typed.
    const bool is_float = std::abs(*number) < 1e7 && static_cast<float>(*number) == *number;
    const auto feature = std::ranges::find(data.features(), field.name, &Feature::name);
    return std::ranges::min(
        {field.value,
         is_float ? fmt::format("{}", static_cast<float>(*number)) : fmt::format("{:.12g}", *number),
         feature != data.features().end() ? feature->text_of(*number, 5) : field.value},
        {}, &std::string::size);
  }
  std::string text = formats::as_utf8(field.value);
  if (text.size() > kMostBytes) text = std::string(whole_characters(text, kMostBytes)) + "…";
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::string moves_text(const LabelHistory& history) {
  if (history.stays.empty()) return "";
  return history.stays.size() == 1 ? "never moved" : counted(history.stays.size() - 1, "move");
}

std::vector<Field> fields_by_interest(const PointExplanation& explanation, const Table& table,
                                      std::optional<size_t> truth) {
  constexpr int kLeadingTexts = 2;
  std::vector<Field> leading;
  std::vector<Field> rest;
  int texts = 0;
  for (const Field& field : explanation.fields) {
    if (field.column >= table.columns.size()) continue;  // the explanation is still of other data
    const ColumnKind kind = table.columns[field.column].kind;
    if (field.column == truth) {
      leading.insert(leading.begin(), field);
      leading.front().name = "class: " + field.name;
    } else if (kind == ColumnKind::text && texts < kLeadingTexts) {
      ++texts;
      leading.push_back(field);
    } else if (kind == ColumnKind::row_label) {
      leading.push_back(field);
    } else if (kind != ColumnKind::empty) {
      rest.push_back(field);
    }
  }
  leading.insert(leading.end(), rest.begin(), rest.end());
  return leading;
}

}  // namespace kstep
