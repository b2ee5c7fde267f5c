// Files with a line for each row: labels and scaled data.
#include "engine/results/row_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/data/survey.h"
#include "engine/formats/text/cells.h"
#include "engine/results/csv.h"

namespace kstep {
namespace {

bool is_npy(const std::string& path) { return lower_case(path).ends_with(".npy"); }

template <typename T>
void append_bytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

std::string npy_header(std::string_view type, const std::string& shape) {
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   std::endian::native == std::endian::little ? '<' : '>', type, shape);
  // The format pads its header so that the data starts at a multiple of 64 bytes.
  header.append(63 - (10 + header.size()) % 64, ' ').append("\n");
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header;
}

void write_labels(const std::string& path, const Labels& labels, const Dataset& data, Progress& progress) {
  constexpr uint64_t kPiece = 65536;
  const uint64_t rows = data.table().rows;
  const bool npy = is_npy(path);
  const bool soft = !labels.probabilities.empty();
  progress.begin("Writing the labels", rows);
  OutputFile file(path, &progress);
  file.write(npy    ? npy_header("i4", fmt::format("{},", rows))
             : soft ? "row,cluster,probability\n"
                    : "row,cluster\n");
  for (uint64_t first = 0; first < rows; first += kPiece) {
    std::string out;
    for (uint64_t row = first; row < std::min(rows, first + kPiece); ++row) {
      const std::optional<uint64_t> point = data.point_of(row);
      if (npy) {
        append_bytes<int32_t>(out, point ? labels.clusters[*point] : -1);
        continue;
      }
      append_number(out, row);
      out += ',';
      if (point) append_number(out, labels.clusters[*point]);
      if (soft) out += ',';
      if (soft && point) append_number(out, labels.probabilities[*point]);
      out += '\n';
    }
    file.write(out);
    progress.advance(kPiece);
  }
  file.commit();
}

void write_row_numbers(const std::string& path, const RowSet& rows, Progress& progress) {
  std::string out = npy_header("i8", fmt::format("{},", rows.size()));
  rows.for_each([&](uint64_t row) { append_bytes(out, row); });
  write_file(path, out, &progress);
}

void write_scaled(const std::string& path, const Dataset& data, Progress& progress) {
  const bool npy = is_npy(path);
  const Scale& scale = data.file_to_scaled();
  progress.begin("Writing the scaled data", data.table().rows);
  OutputFile file(path, &progress);
  std::vector<std::string> names(data.d());
  for (size_t j = 0; j < data.d(); ++j) append_name(names[j], data.features()[j].name);
  // A header of numbers, such as wavelengths, is told from the rows by its quotes.
  if (std::ranges::any_of(names, [](const std::string& name) { return formats::resembles_number(name); })) {
    for (std::string& name : names) name = name.starts_with('"') ? name : fmt::format("\"{}\"", name);
  }
  file.write(npy ? npy_header("f8", fmt::format("{}, {}", data.n(), data.d())) : join(names, ",") + "\n");
  data.walk(0, data.table().rows, progress, [&](const RowPiece& piece) {
    std::string out;
    for (size_t i = 0; i < piece.count; ++i) {
      for (size_t j = 0; j < data.d(); ++j) {
        const double value = (piece.column(j)[i] - scale.offsets[j]) / scale.divisors[j];
        if (npy) {
          append_bytes(out, value);
        } else {
          append_number(out, value);
          out += j + 1 < data.d() ? ',' : '\n';
        }
      }
    }
    file.write(out);
  });
  file.commit();
}

}  // namespace kstep
