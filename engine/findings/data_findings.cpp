// The findings about columns: codes for missing values, and long tails.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "engine/base/text.h"
#include "engine/findings/detectors.h"

namespace kstep::findings {
namespace {

// Where one value occurs among the cells of a dataset's points, before any transform.
struct Occurrences {
  explicit Occurrences(size_t d) : cells(d), alone(d) {}

  void merge(const Occurrences& later) {
    rows += later.rows;
    std::ranges::transform(cells, later.cells, cells.begin(), std::plus());
    std::ranges::transform(alone, later.alone, alone.begin(), std::plus());
    points.insert(points.end(), later.points.begin(), later.points.end());
    points.resize(std::min(points.size(), kMostPoints));
  }

  uint64_t rows = 0;
  std::vector<uint64_t> cells;  // in each column
  std::vector<uint64_t> alone;  // the rows that have it in this column and in no other
  std::vector<uint32_t> points;
};

Occurrences occurrences_of(double value, const Dataset& data, Progress& progress) {
  progress.begin("Counting a repeated value", data.table().rows);
  const Slices slices(data.n(), 16384, 256);
  std::vector<Occurrences> parts(slices.size(), Occurrences(data.d()));
  slices.run([&](size_t slice, size_t point, size_t end) {
    Occurrences& part = parts[slice];
    walk_rows(data.table(), data.columns(), data.skipped_rows(), data.row_of(point), data.row_of(end - 1) + 1,
              progress, [&](const RowPiece& piece) {
                for (size_t i = 0; i < piece.count; ++i, ++point) {
                  size_t count = 0;
                  size_t column = 0;
                  for (size_t j = 0; j < data.d(); ++j) {
                    if (piece.column(j)[i] != value) continue;
                    ++part.cells[j];
                    ++count;
                    column = j;
                  }
                  if (count == 0) continue;
                  ++part.rows;
                  if (count == 1) ++part.alone[column];
                  if (part.points.size() < kMostPoints) part.points.push_back(static_cast<uint32_t>(point));
                }
              });
  });
  for (size_t i = 1; i < parts.size(); ++i) parts[0].merge(parts[i]);
  return parts[0];
}

// If one column is nearly all gaps, it is better to lose that column than the rows.
void add_remedies(Finding& finding, const std::string& code, const Occurrences& found, const Dataset& data) {
  finding.remedy =
      fmt::format("If it is one, declare it with {}. That skips {} of {}", mention(Setting::missing, code),
                  grouped(found.rows), counted(data.n(), "row"));
  const RemedyAction declaring{"Declare it missing", {{Setting::missing, code}}};
  if (found.rows < data.n()) finding.actions = {declaring};
  const auto worst = std::ranges::max_element(found.alone);
  if (data.d() > 1 && 4 * *worst > data.n() && *worst < found.rows) {
    const std::string& name = data.features()[static_cast<size_t>(worst - found.alone.begin())].column_name;
    finding.remedy +=
        fmt::format(", or only {} if {} is left out too", grouped(found.rows - *worst), quote(name));
    finding.actions.push_back({"Do both", {declaring.options[0], {Setting::exclude, column_list({name})}}});
  }
  finding.remedy += '.';
}

std::optional<Finding> missing_code(double code, const Dataset& data, Progress& progress) {
  constexpr uint64_t kFewestRepeats = 3;
  Occurrences found = occurrences_of(code, data, progress);
  Finding finding{.kind = FindingKind::missing_code, .points = std::move(found.points)};
  std::vector<std::string> far_from;
  for (size_t j = 0; j < data.d(); ++j) {
    const Feature& feature = data.features()[j];
    if (found.cells[j] > 0) finding.columns.push_back(feature.name);
    if (found.cells[j] >= kFewestRepeats && feature.shape.suspected_code == code)
      far_from.push_back(feature.column_name);
  }
  if (far_from.empty()) return std::nullopt;
  const std::string text = shortest(code);
  finding.message = fmt::format(
      "{} looks like a code for a missing value. It is in {} of {}, far from the other values in {}.", text,
      grouped(found.rows), counted(data.n(), "row"),
      far_from.size() > 2 ? counted(far_from.size(), "column") : quoted(far_from));
  add_remedies(finding, text, found, data);
  return finding;
}

bool is_in_tail(double stored, const Feature& feature) {
  const double start = feature.to_stored(*feature.shape.tail_start);  // the median is at zero
  return start > 0 ? stored > start : stored < start;
}

// A transformed column is reported only if its tail still holds most of the variance.
bool has_long_tail(const Feature& feature) {
  constexpr double kShareDespiteTransform = 0.75;
  return feature.shape.tail_start &&
         (feature.transform == TransformKind::none || feature.shape.tail_share >= kShareDespiteTransform);
}

// The logarithm that suits a column. There is none for one that has a transform already, that has negative
// values, or whose tail is the lower one.
TransformKind logarithm_for(const Feature& feature) {
  if (feature.transform != TransformKind::none || feature.shape.least < 0 ||
      *feature.shape.tail_start < feature.centre)
    return TransformKind::none;
  return feature.shape.least > 0 ? TransformKind::log : TransformKind::log1p;
}

// It takes the logarithm of every column that has a long tail, since once the longest tails are compressed,
// the others would decide the fit.
void offer_logarithms(Finding& finding, const Dataset& data) {
  RemedyAction action{"Take logs"};
  const auto takes = [](const Feature& feature, TransformKind kind) {
    return feature.shape.tail_start && logarithm_for(feature) == kind;
  };
  // Small values spread far wider under log than under log1p, so a mix of the two would let some columns
  // decide.
  const bool has_zeros =
      std::ranges::any_of(data.features(), [&](const Feature& f) { return takes(f, TransformKind::log1p); });
  bool mends_one = false;
  for (const Feature& feature : data.features()) {
    if (!takes(feature, TransformKind::log) && !takes(feature, TransformKind::log1p)) continue;
    mends_one = mends_one || std::ranges::count(finding.columns, feature.name) > 0;
    action.options.push_back(
        {Setting::transform,
         text_of(Transform{feature.column_name, has_zeros ? TransformKind::log1p : TransformKind::log})});
  }
  if (!mends_one) return;
  const std::string first = mention(Setting::transform, quote(action.options[0].text));
  finding.remedy = action.options.size() == 1 ? "Fit the logarithm instead, with " + first
                                              : fmt::format("Fit the logarithms of {} instead, as with {}",
                                                            counted(action.options.size(), "column"), first);
  finding.actions.push_back(std::move(action));
}

}  // namespace

std::vector<Finding> missing_codes(const Dataset& data, Progress& progress) {
  constexpr size_t kMostSuspects = 4;  // each takes a walk over the table
  std::vector<double> suspects;
  for (const Feature& feature : data.features()) {
    const std::optional<double> code = feature.shape.suspected_code;
    if (code && std::ranges::count(suspects, *code) == 0) suspects.push_back(*code);
  }
  const auto columns_with = [&](double code) {
    return std::ranges::count(data.features(), code, [](const Feature& f) { return f.shape.suspected_code; });
  };
  std::ranges::stable_sort(suspects, std::greater(), columns_with);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  std::vector<Finding> found;
  for (const double code : suspects) {
    if (std::optional<Finding> finding = missing_code(code, data, progress))
      found.push_back(std::move(*finding));
  }
  return found;
}

std::optional<Finding> long_tails(const Dataset& data, const Model* model) {
  if (data.view().unit_rows) return std::nullopt;  // no row can lie far out
  double total = 0;
  for (const Feature& feature : data.features()) total += feature.variance;
  Finding finding{FindingKind::skewed};
  std::set<size_t> clusters;
  double least_share = 1;
  for (size_t j = 0; j < data.d(); ++j) {
    const Feature& feature = data.features()[j];
    // Before a fit, a column of little weight is named too: the columns and the scale are still being chosen.
    const bool has_weight = model == nullptr || 2 * static_cast<double>(data.d()) * feature.variance >= total;
    if (!has_long_tail(feature) || !has_weight) continue;
    finding.columns.push_back(feature.name);
    least_share = std::min(least_share, feature.shape.tail_share);
    for (size_t c = 0; model != nullptr && c < model->k(); ++c) {
      if (is_in_tail(model->mean(c)[j], feature)) clusters.insert(model->id(c));
    }
  }
  if (finding.columns.empty() || (model != nullptr && 4 * clusters.size() < model->k())) return std::nullopt;
  finding.clusters.assign(clusters.begin(), clusters.end());
  const bool is_one = finding.columns.size() == 1;
  finding.message = fmt::format("{} {} a long tail: 1% of the rows hold {} {:.0f}% of the variance",
                                quoted(finding.columns), is_one ? "has" : "have", is_one ? "about" : "over",
                                std::floor(20 * least_share) * 5);
  if (model != nullptr) {
    finding.message += fmt::format(", and {} of the {} clusters {} out there", clusters.size(), model->k(),
                                   clusters.size() == 1 ? "lies" : "lie");
  }
  finding.message += '.';
  finding.remedy = "Leave out the farthest rows with " + mention(Setting::where);
  offer_logarithms(finding, data);
  for (RemedyAction& action : leaving_out(finding.columns, data)) {
    finding.actions.push_back(std::move(action));
    finding.remedy += fmt::format(", or leave out the {} with {}", is_one ? "column" : "columns",
                                  mention(Setting::exclude));
  }
  finding.remedy += '.';
  return finding;
}

}  // namespace kstep::findings
