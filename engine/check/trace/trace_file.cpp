// Trace files: JSON Lines, or a .npy of means.
#include "engine/check/trace/trace_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <utility>

#include "engine/algorithms/algorithm.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/check/trace/units.h"

namespace kstep::check {
namespace {

using Shape = std::vector<size_t>;

constexpr size_t kReadBytes = size_t{1} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string describe(const Shape& shape) {
  return shape.empty() ? "one number" : fmt::format("of shape {}", fmt::join(shape, " × "));
}

[[noreturn]] void refuse_shape(std::string_view field, const NumberArray& array, const std::string& rest) {
  throw InputError(fmt::format("{} is {}, but {}", quote(field), describe(array.shape), rest));
}

// `k` is 0 for the start, which decides it.
Model means_of(NumberArray means, size_t k, size_t d) {
  if (d == 1 && means.shape.size() == 1) means.shape.push_back(1);
  if (means.shape.size() != 2 || means.shape[1] != d) {
    const bool transposed = means.shape.size() == 2 && means.shape[0] == d;
    refuse_shape("means", means,
                 fmt::format("the data has {}. Write a list of {} for each cluster{}, or choose the matching "
                             "columns with {}.",
                             counted(d, "column"), d, transposed ? " (these may be transposed)" : "",
                             mention(Setting::columns)));
  }
  if (k != 0 && means.shape[0] != k) {
    refuse_shape(
        "means", means,
        fmt::format("the start has {}. Record every cluster, empty ones too.", counted(k, "cluster")));
  }
  return {d, std::move(means.values)};
}

// Expands covariances in any of scikit-learn's four shapes to k × d × d.
std::vector<double> covariances_of(NumberArray given, size_t k, size_t d,
                                   std::optional<CovarianceKind> kind) {
  if (d > kMaxFullColumns) {
    throw InputError(
        fmt::format("a mixture can be checked in up to {} columns, and {} are chosen. Use fewer.",
                    grouped(kMaxFullColumns), grouped(d)));
  }
  if (given.shape == Shape{k, d, d}) return std::move(given.values);
  const bool diagonals = given.shape == Shape{k, d};
  const bool square = given.shape == Shape{d, d};
  if (!diagonals && !square && given.shape != Shape{k}) {
    refuse_shape("covariances", given, fmt::format("it should be {0} × {1} × {1}. Write them whole.", k, d));
  }
  if (diagonals && square && d > 1 && kind != CovarianceKind::diag && kind != CovarianceKind::tied) {
    refuse_shape("covariances", given,
                 fmt::format("that could be diagonals or one tied matrix. Use {} or {}.",
                             mention(Setting::covariance, "diag"), mention(Setting::covariance, "tied")));
  }
  const bool tied = square && (!diagonals || kind == CovarianceKind::tied);
  std::vector<double> whole(k * d * d);
  for (size_t c = 0; c < k; ++c) {
    if (tied) std::ranges::copy(given.values, &whole[c * d * d]);
    for (size_t j = 0; j < d && !tied; ++j)
      whole[(c * d + j) * d + j] = given.values[diagonals ? c * d + j : c];
  }
  return whole;
}

void require_whole_numbers(std::string_view field, const NumberArray& array) {
  const auto bad = std::ranges::find_if(array.values, [](double v) { return !(v - std::floor(v) == 0); });
  if (bad == array.values.end()) return;
  throw InputError(fmt::format("{} has {} at position {}. Write whole numbers.", quote(field), *bad,
                               bad - array.values.begin()));
}

// Returns a label for each point, given one for each point or for each of the file's rows. A label that is
// out of range is kept, so that the check can report it.
std::vector<int32_t> labels_of(NumberArray labels, const Dataset& data) {
  if (labels.shape.size() == 2 && labels.shape[1] == 1) labels.shape.pop_back();
  const bool for_file = labels.shape == Shape{data.table().rows};
  if (!for_file && labels.shape != Shape{data.n()}) {
    refuse_shape(
        "labels", labels,
        fmt::format("the data has {}. Write one label for each, and check that this is the data that "
                    "the program read.",
                    counted(data.n(), "row")));
  }
  if (for_file) data.skipped_rows().for_each([&](uint64_t row) { labels.values[row] = -1; });
  require_whole_numbers("labels", labels);
  std::vector<int32_t> of_points(data.n());
  for (uint64_t i = 0; i < data.n(); ++i) {
    const double label = labels.values[for_file ? data.row_of(i) : i];
    of_points[i] = static_cast<int32_t>(std::clamp<double>(label, INT32_MIN, INT32_MAX));
  }
  return of_points;
}

void require_one_each(std::string_view field, const NumberArray& array, size_t k) {
  if (array.shape == Shape{k}) return;
  refuse_shape(field, array, fmt::format("there are {}. Write one number for each.", counted(k, "mean")));
}

// Rows [first, first + count) of an array, each flattened.
std::vector<double> rows_of(const Table& table, uint64_t first, uint64_t count) {
  std::vector<size_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> values(count * columns.size());
  table.read(columns, first, count, values.data());
  return values;
}

}  // namespace

TraceReader::TraceReader(LineSource lines, std::string title, const std::string& folder, const Dataset& data,
                         std::optional<CovarianceKind> covariance, Progress& progress)
    : title_(std::move(title)),
      folder_(std::filesystem::absolute(folder).lexically_normal()),
      data_(data),
      covariance_(covariance),
      progress_(progress),
      lines_(std::move(lines)) {}

TraceReader::TraceReader(const std::string& path, const Dataset& data,
                         std::optional<CovarianceKind> covariance, Progress& progress)
    : title_("the trace " + quote(path)), data_(data), covariance_(covariance), progress_(progress) {
  formats::Input& input = input_.emplace(path, progress);
  folder_ = std::filesystem::absolute(path).lexically_normal().parent_path();
  if (input.start().starts_with("\xFF\xFE") || input.start().starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{} is in UTF-16. Save it as UTF-8.", title_));
  }
  if (input.start().starts_with(kByteOrderMark)) input.take(kByteOrderMark.size());
  if (!input.start().starts_with(formats::kNpyMark)) return;
  try {
    array_ = formats::read_npy_array(input, progress);
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}: {}", title_, error.message()));
  }
  if (array_->shape.size() != 3) {
    throw InputError(fmt::format("{} is {}. Save the means as an array of shape (records, k, d).", title_,
                                 describe(array_->shape)));
  }
  progress.begin("Checking", array_->shape[0]);
}

std::optional<TraceRecord> TraceReader::next() {
  try {
    std::optional<RecordFields> fields = array_ ? next_in_array() : next_in_text();
    if (!fields) return std::nullopt;
    TraceRecord record = record_of(std::move(*fields));
    ++records_;
    return record;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {} of {}: {}", array_ ? "record" : "line", array_ ? records_ : line_,
                                 title_, error.message()));
  }
}

// The next line that is not blank. The view is valid until the next call.
std::optional<std::string_view> TraceReader::next_line() {
  if (input_) return next_line_of_file(*input_);
  while (std::optional<std::string> line = lines_()) {
    ++line_;
    buffer_ = std::move(*line);
    if (!trim(buffer_).empty()) return trim(buffer_);
  }
  return std::nullopt;
}

std::optional<std::string_view> TraceReader::next_line_of_file(formats::Input& input) {
  for (size_t end = consumed_;;) {
    end = std::find_if(buffer_.begin() + static_cast<ptrdiff_t>(end), buffer_.end(),
                       [](char c) { return c == '\n' || c == '\r'; }) -
          buffer_.begin();
    if (end + 1 >= buffer_.size()) {  // read on, since a '\r' may be the first half of CR LF
      buffer_.erase(0, consumed_);
      end -= std::exchange(consumed_, 0);
      if (buffer_.size() + kReadBytes > buffer_.capacity())
        require_memory(8 * buffer_.size(), "a trace's line");
      const std::string more = input.take(kReadBytes);
      buffer_ += more;
      if (!more.empty()) continue;
      if (buffer_.empty()) return std::nullopt;
    }
    std::string_view line = std::string_view(buffer_).substr(consumed_, end - consumed_);
    line = trim(line.substr(0, line.find_last_not_of('\0') + 1));  // a crash can leave zero bytes at the end
    consumed_ = std::min(buffer_.size(), end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    end = consumed_;
    ++line_;
    if (!line.empty()) return line;
  }
}

std::optional<RecordFields> TraceReader::next_in_text() {
  const std::optional<std::string_view> line = next_line();
  if (!line) return std::nullopt;
  if (std::optional<RecordFields> fields = parse_line(*line)) return fields;
  const uint64_t cut = line_;
  if (next_line()) {
    line_ = cut;
    throw InputError("the line ends before its record does. Write each record on one line.");
  }
  notes_.push_back(fmt::format("line {}, the last of the trace, is cut short and was left out.", cut));
  return std::nullopt;
}

std::optional<RecordFields> TraceReader::next_in_array() {
  if (records_ == array_->shape[0]) return std::nullopt;
  progress_.advance();
  NumberArray means{{array_->shape[1], array_->shape[2]}, rows_of(array_->table, records_, 1)};
  const auto fits = [](double value) { return std::isnan(value) || static_cast<float>(value) == value; };
  means.digits = {17, 400, std::ranges::all_of(means.values, fits)};
  return RecordFields{.means = std::move(means)};
}

TraceRecord TraceReader::record_of(RecordFields fields) {
  if (!fields.means) throw InputError("'means' is missing. Every record needs it.");
  TraceRecord record{.digits = {fields.means->digits}, .line = line_};
  record.model = means_of(std::move(*fields.means), k_, data_.d());
  if (records_ == 0) {
    k_ = record.model.k();
    mixture_ = fields.weights || fields.covariances;
    require_size(k_, data_.d(), {.model = mixture_ ? ModelKind::gmm : ModelKind::kmeans});
  }
  if (fields.weights.has_value() != mixture_ || fields.covariances.has_value() != mixture_) {
    throw InputError(fmt::format(
        "'{}' is {}. A mixture has weights and covariances in every record, the start too; k-means in none.",
        fields.weights.has_value() != mixture_ ? "weights" : "covariances",
        mixture_ ? "missing" : "here but not in the start"));
  }
  if (mixture_) {
    require_one_each("weights", *fields.weights, k_);
    record.digits.weights = fields.weights->digits;
    record.digits.covariances = fields.covariances->digits;
    record.model.weights = std::move(fields.weights->values);
    record.model.covariances = covariances_of(std::move(*fields.covariances), k_, data_.d(), covariance_);
  }
  if (!fields.labels_file.empty()) fields.labels = read_labels_file(fields.labels_file);
  if (fields.labels) record.labels = labels_of(std::move(*fields.labels), data_);
  if (fields.sizes) {
    require_one_each("sizes", *fields.sizes, k_);
    require_whole_numbers("sizes", *fields.sizes);
    for (const double size : fields.sizes->values) {
      record.sizes.push_back(static_cast<int64_t>(std::clamp(size, -0x1p50, 0x1p50)));
    }
  }
  if (fields.objective) {
    if (!fields.objective->shape.empty()) {
      refuse_shape("objective", *fields.objective, "it should be one number. Write the total.");
    }
    record.objective = fields.objective->values[0];
    record.digits.objective = fields.objective->digits;
  }
  return record;
}

// A trace may come from anyone, so it can name no file outside its own folder.
NumberArray TraceReader::read_labels_file(const std::string& name) const {
  const std::filesystem::path folder = folder_;
  const std::filesystem::path file = (folder / name).lexically_normal();
  const std::filesystem::path within = file.lexically_relative(folder);
  if (within.empty() || *within.begin() == ".." || !lower_case(name).ends_with(".npy")) {
    throw InputError(fmt::format("'labels' names {}. Name a .npy file beside the trace.", quote(name)));
  }
  try {
    Progress unseen(&progress_);  // keeps the trace's own task on show
    formats::Input input(file, unseen);
    const formats::NpyArray array = formats::read_npy_array(input, unseen);
    return {array.shape, rows_of(array.table, 0, array.table.rows)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("in 'labels', {}: {}", quote(name), error.message()));
  }
}

void write_trace(const std::string& path, const std::vector<StepPtr>& steps, const Dataset& data,
                 Progress& progress) {
  const Units units = Units::of(data, false);
  progress.begin("Writing the trace", steps.size());
  OutputFile file(path, &progress);
  for (const StepPtr& step : steps) {
    progress.advance();
    if (step->stage != steps.back()->stage || step->is_assignment()) continue;
    TraceRecord record{units.to_trace(*step->model)};
    if (step->phase == Phase::update) {
      record.sizes.assign(step->sums->sizes.begin(), step->sums->sizes.end());
      record.objective = step->measures.score;
    }
    write_line(record, [&](std::string_view piece) {
      progress.check();
      file.write(piece);
    });
  }
  file.commit();
}

}  // namespace kstep::check
