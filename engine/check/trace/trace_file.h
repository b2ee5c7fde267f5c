// Trace files: reading one a record at a time, and writing one from a run.
#pragma once

#include "engine/check/trace/record.h"
#include "engine/cluster/step.h"
#include "engine/formats/binary/npy.h"
#include "engine/formats/input.h"

namespace kstep::check {

class TraceReader {
 public:
  // `covariance` settles whether k × d numbers are diagonals or one tied matrix, where k equals d.
  TraceReader(const std::string& path, const Dataset& data, std::optional<CovarianceKind> covariance,
              Progress& progress);
  // Reads the lines that `lines` gives until it gives none. Files of labels are looked for in `folder`.
  using LineSource = std::function<std::optional<std::string>()>;
  TraceReader(LineSource lines, std::string title, const std::string& folder, const Dataset& data,
              std::optional<CovarianceKind> covariance, Progress& progress);

  // Empty at the end. Throws an InputError that names the line and the field, if a record is malformed or
  // does not fit the data or the start.
  std::optional<TraceRecord> next();

  const std::string& title() const { return title_; }  // for messages: "the trace 'em.jsonl'"
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::optional<std::string_view> next_line();
  std::optional<std::string_view> next_line_of_file(formats::Input& input);
  std::optional<RecordFields> next_in_text();
  std::optional<RecordFields> next_in_array();
  TraceRecord record_of(RecordFields fields);
  NumberArray read_labels_file(const std::string& name) const;

  std::string title_;
  std::string folder_;  // of the files of labels
  const Dataset& data_;
  std::optional<CovarianceKind> covariance_;
  Progress& progress_;
  LineSource lines_;
  std::optional<formats::Input> input_;  // in place of `lines_`
  std::optional<formats::NpyArray> array_;
  std::string buffer_;
  size_t consumed_ = 0;  // bytes of `buffer_` that have been returned as lines
  uint64_t line_ = 0;
  uint64_t records_ = 0;
  size_t k_ = 0;
  bool mixture_ = false;
  std::vector<std::string> notes_;
};

// Writes the start and every update of a run's last stage, in the file's units.
void write_trace(const std::string& path, const std::vector<StepPtr>& steps, const Dataset& data,
                 Progress& progress);

}  // namespace kstep::check
