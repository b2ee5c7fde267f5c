// One record of a trace, its line of text, and the units that its numbers are in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/base/text.h"
#include "engine/cluster/model.h"
#include "engine/data/dataset.h"

namespace kstep::check {

// How precisely a program prints one field, as far as its numbers so far have shown.
struct PrintedDigits {
  int significant = 0;      // the most significant digits in any number
  int decimals = -400;      // the most digits after the point; negative for numbers such as 1e20
  bool fit_float32 = true;  // every number is exactly a float32
  bool whole = true;        // every number is a whole one
  // Set where the numbers are known to be rounded to the digits that they show. Otherwise, whole numbers and
  // those of one or two digits are taken to be short because they are round.
  bool is_rounded = false;

  void merge(const PrintedDigits& other);
  bool is_float32() const { return fit_float32 || significant <= 9; }
  // A field whose numbers are all short, such as weights of 0.5, shows little of its format. It is taken to
  // be printed as the means are.
  PrintedDigits or_those_of(const PrintedDigits& means) const;
  // How far the program's own value may lie from this printed one.
  double uncertainty(double value) const;
};

struct RecordDigits {
  PrintedDigits means;
  PrintedDigits weights;
  PrintedDigits covariances;
  PrintedDigits objective;

  void merge(const RecordDigits& other);
};

// A number, or nested lists of them.
struct NumberArray {
  std::vector<size_t> shape;
  std::vector<double> values;
  PrintedDigits digits;
};

// The fields of one line, before their shapes are checked against the data.
struct RecordFields {
  std::optional<NumberArray> means;
  std::optional<NumberArray> weights;
  std::optional<NumberArray> covariances;
  std::optional<NumberArray> labels;
  std::optional<NumberArray> sizes;
  std::optional<NumberArray> objective;
  std::string labels_file;
};

// Parses a line of JSON, allowing NaN and infinity as programs print them. Returns nothing if the line ends
// before its record does. Throws an InputError that names the field.
std::optional<RecordFields> parse_line(std::string_view line);

// One record, in the trace's units. In a record that was read, a mixture's covariances are k × d × d.
struct TraceRecord {
  Model model;
  std::vector<int32_t> labels;  // one for each point, or empty; a wrong program's may be out of range
  std::vector<int64_t> sizes;   // or empty
  std::optional<double> objective;
  RecordDigits digits;
  uint64_t line = 0;
};

// Writes a record as a line of a trace. Covariances are written as k × d × d, a matrix row at a time.
void write_line(const TraceRecord& record, const TextSink& sink);
std::string line_of(const TraceRecord& record);

}  // namespace kstep::check
