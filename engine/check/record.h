// One record of a trace, its line of text, and the units that its numbers are in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/base/text.h"
#include "engine/cluster/model.h"
#include "engine/data/dataset.h"

namespace kstep::check {

// How finely a program prints one field, as far as its numbers have shown.
struct Digits {
  int significant = 0;
  int decimals = -400;
  bool fit_float32 = true;

  void merge(const Digits& other);
  bool is_single() const { return fit_float32 || significant <= 9; }
  // How far from a printed value the program's own may lie.
  double blur(double value) const;
};

struct Printing {
  Digits means;
  Digits weights;
  Digits covariances;
  Digits objective;

  void merge(const Printing& other);
};

// A number, or nested lists of them.
struct Array {
  std::vector<size_t> shape;
  std::vector<double> values;
  Digits digits;
};

// A line's fields, before they are held against the data.
struct Fields {
  std::optional<Array> means;
  std::optional<Array> weights;
  std::optional<Array> covariances;
  std::optional<Array> labels;
  std::optional<Array> sizes;
  std::optional<Array> objective;
  std::string labels_file;
};

// JSON, with NaN and infinity as programs print them. Empty if the line ends before its record does. Throws
// an InputError that names the field.
std::optional<Fields> parse_line(std::string_view line);

// In the trace's units. A mixture's covariances are k × d × d.
struct TraceRecord {
  Model model;
  std::vector<int32_t> labels;  // for each point, or empty; need not be a cluster's number
  std::vector<int64_t> sizes;   // or empty
  std::optional<double> objective;
  Printing printing;
  uint64_t line = 0;
};

// Writes a record as a line of a trace. Covariances are written as k × d × d, a matrix row at a time.
void write_line(const TraceRecord& record, const TextSink& sink);
std::string line_of(const TraceRecord& record);

// trace = origin + step * stored, for each column.
struct Units {
  bool scaled = false;  // or else the file's
  std::vector<double> origin;
  std::vector<double> step;

  static Units of(const Dataset& data, bool scaled);
  Model to_stored(Model model) const;
  Model to_trace(Model model) const;
  Model lengths_to_stored(Model model) const;  // for a model of differences, which have no origin
};

}  // namespace kstep::check
