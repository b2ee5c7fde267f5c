// NumPy's .npy: a header in Python's syntax, then the values.
#include "engine/formats/binary/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/binary/array.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

constexpr size_t kMostHeaderBytes = size_t{1} << 22;
constexpr size_t kMostRowBytes = size_t{1} << 24;

[[noreturn]] void refuse_header() {
  throw InputError("the NumPy header is damaged. Save the array again with numpy.save.");
}

// A Python literal. A string or a bare word is in `text`. The members of a tuple or list are in `items`, and
// so are a dictionary's keys and values, alternately.
struct Literal {
  std::string text;
  std::vector<Literal> items;

  const Literal& at(std::string_view key) const {
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].text == key) return items[i + 1];
    }
    refuse_header();
  }
};

// Reads what follows a backslash in a string, as Python's repr writes it. Returns the character in UTF-8, and
// leaves `at` on the last byte of the escape.
std::string unescape(std::string_view text, size_t& at) {
  const char letter = text[at];
  if (const size_t i = std::string_view("tnr").find(letter); i != std::string_view::npos)
    return {"\t\n\r"[i]};
  const size_t length = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (length == 0) return {letter};
  const std::string_view hex = text.substr(at + 1, length);
  uint32_t code = 0;
  if (std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr != hex.data() + length)
    refuse_header();
  at += length;
  std::string_view bytes(reinterpret_cast<const char*>(&code), sizeof(code));
  std::string character;
  Decoder decoder(std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
  return decoder.decode(bytes, character) ? character : "\uFFFD";
}

Literal parse_literal(std::string_view& rest, int depth) {
  const auto next = [&] {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \n,:"), rest.size()));
    if (rest.empty() || depth > 16) refuse_header();
    return rest[0];
  };
  Literal literal;
  const char opening = next();
  size_t length = 1;
  if (opening == '(' || opening == '[' || opening == '{') {
    rest.remove_prefix(1);
    while (next() != ')' && rest[0] != ']' && rest[0] != '}')
      literal.items.push_back(parse_literal(rest, depth + 1));
  } else if (opening == '\'' || opening == '"') {
    for (; length < rest.size() && rest[length] != opening; ++length) {
      if (rest[length] == '\\' && length + 1 < rest.size()) {
        literal.text += unescape(rest, ++length);
      } else {
        literal.text += rest[length];
      }
    }
    ++length;
  } else {
    length = rest.find_first_of(" ,:)]}", 1);
    literal.text = rest.substr(0, length);
  }
  if (length > rest.size()) refuse_header();
  rest.remove_prefix(length);
  return literal;
}

// The number at the front of the text: Python 2 wrote "150L", and a date's type ends in "8[D]".
uint64_t leading_count(std::string_view text) {
  uint64_t count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc()) refuse_header();
  return count;
}

std::vector<uint64_t> parse_shape(const Literal& tuple) {
  std::vector<uint64_t> shape;
  shape.reserve(tuple.items.size());
  for (const Literal& item : tuple.items) shape.push_back(leading_count(item.text));
  return shape;
}

// From the code of a date, such as "<M8[ms]". It is 0 for a unit that is longer than a day, or a rare one.
int64_t ticks_per_day(std::string_view code) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"8[D]", 1},         {"8[h]", 24},           {"8[m]", 1440},           {"8[s]", 86400},
      {"8[ms]", 86400000}, {"8[us]", 86400000000}, {"8[ns]", 86400000000000}};
  for (const auto& [unit, ticks] : kUnits) {
    if (code.substr(2) == unit) return ticks;
  }
  return 0;
}

// Appends the fields of `type`, which is a plain type or a record. `size` is its offset within an element on
// entry, and the offset of its end on return.
void add_fields(const Literal& type, const std::string& name, std::vector<Field>& fields, size_t& size) {
  if (type.items.empty()) {
    const ValueType value = parse_npy_type(type.text);
    const bool is_padding = type.text[1] == 'V';
    if (!is_padding) fields.push_back({.name = name, .type = value, .first = size});
    size += value.size;
    check_shape(0, fields.size());
    if (size > kMostRowBytes || (is_padding && value.size == 0)) refuse_header();
  }
  for (const Literal& member : type.items) {
    if (member.items.size() < 2) refuse_header();
    const Literal& label = member.items[0].items.empty() ? member.items[0] : member.items[0].items.back();
    const std::string path = name.empty() ? label.text : name + "." + label.text;
    std::vector<uint64_t> shape =
        member.items.size() > 2 ? parse_shape(member.items[2]) : std::vector<uint64_t>();
    shape.insert(shape.begin(), 1);
    for (size_t i = 0, count = flattened_width(shape); i < count; ++i) {
      add_fields(member.items[1], shape.size() == 1 ? path : fmt::format("{}[{}]", path, i), fields, size);
    }
  }
}

Literal read_header(ByteReader& bytes) {
  const std::string start = bytes.take(8);
  if (start.size() < 8 || !start.starts_with(kNpyMark) || start[6] < 1 || start[6] > 3) refuse_header();
  const std::string length_bytes = bytes.take(start[6] == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = 0; i < length_bytes.size(); ++i)
    length |= size_t{static_cast<unsigned char>(length_bytes[i])} << (8 * i);
  if (length > kMostHeaderBytes) refuse_header();
  const std::string text = as_utf8(bytes.take(length));
  std::string_view rest = text;
  return parse_literal(rest, 0);
}

// Converts the number of a flattened column from C order (last axis fastest) to Fortran order (first
// fastest).
size_t fortran_position(size_t c, std::span<const uint64_t> shape) {
  size_t position = 0;
  for (size_t axis = shape.size() - 1; axis > 0; --axis) {
    position = position * shape[axis] + c % shape[axis];
    c /= shape[axis];
  }
  return position;
}

Table read_values(const Literal& header, ByteReader& bytes, const ReadRequest& request) {
  const Literal& type = header.at("descr");
  std::vector<Field> element;
  size_t element_size = 0;
  add_fields(type, "", element, element_size);
  if (element.empty() || element_size == 0 ||
      (type.items.empty() && element[0].type.kind == ValueType::other)) {
    throw InputError(
        fmt::format("the array's type {} is not read. Save it as real numbers, with array.astype(float).",
                    quote(type.text)));
  }
  const std::vector<uint64_t> shape = parse_shape(header.at("shape"));
  const size_t width = flattened_width(shape);
  check_shape(shape[0], width * element.size());
  if (width * element_size > kMostRowBytes) refuse_header();
  const auto refuse_short = [&] {
    throw InputError(fmt::format(
        "the file is cut short: its header announces {} values, which take {}. Copy or save it again.",
        describe(shape), in_bytes(shape[0] * width * element_size)));
  };
  if (shape[0] * width * element_size > bytes.most_left().value_or(UINT64_MAX)) refuse_short();

  // In Fortran order each column is one contiguous run, and a preview reads only the start of each run.
  const bool fortran = header.at("fortran_order").text == "True";
  const uint64_t rows = std::min(shape[0], request.most_rows);
  const size_t runs = fortran ? width : 1;
  const size_t stride = width / runs * element_size;
  std::unique_ptr<char[]> data = allocate_array(runs * rows * stride);
  const size_t reads = rows == shape[0] ? 1 : runs;
  const size_t length = runs / reads * rows * stride;
  for (size_t i = 0; i < reads; ++i) {
    if (i > 0) bytes.skip((shape[0] - rows) * stride);
    if (bytes.read(data.get() + i * length, length) != length) refuse_short();
  }
  // Reading past the values also makes zip and gzip verify their checksums.
  const bool has_more = rows == shape[0] && !bytes.take(1).empty();

  std::vector<Field> fields;
  for (size_t c = 0; c < width; ++c) {
    for (Field field : element) {
      field.first += (fortran ? fortran_position(c, shape) * rows : c) * element_size;
      field.stride = stride;
      fields.push_back(std::move(field));
    }
  }
  Table table = array_table(std::move(data), rows, std::move(fields), request);
  table.format = fmt::format("NumPy array, {}, of {}", describe(shape),
                             type.items.empty() ? quote(type.text) : "records");
  note_flattening(shape, table);
  if (has_more) table.notes.emplace_back("Read the first array only; the file goes on after it.");
  return table;
}

}  // namespace

ValueType parse_npy_type(const std::string& code) {
  if (code.size() >= 2 && code[1] == 'O') {
    throw InputError(
        "the array holds pickled Python objects, which are not safe to load. Save it as numbers, with "
        "array.astype(float).");
  }
  if (code.size() < 3) refuse_header();
  ValueType type{.size = leading_count(std::string_view(code).substr(2)),
                 .swapped = code[0] == (std::endian::native == std::endian::little ? '>' : '<')};
  if (type.size > kMostRowBytes) refuse_header();
  switch (code[1]) {
    case 'f': type.kind = type.size <= 8 ? ValueType::floating : ValueType::other; break;
    case 'i': type.kind = ValueType::signed_integer; break;
    case 'b':
    case 'u': type.kind = ValueType::unsigned_integer; break;
    case 'S': type.kind = ValueType::bytes; break;
    case 'M': type.ticks_per_day = ticks_per_day(code); break;
    case 'U':
      type.kind = ValueType::utf32;
      type.size *= 4;
      break;
    default: break;
  }
  return type;
}

Table read_npy(ByteReader& bytes, const ReadRequest& request) {
  return read_values(read_header(bytes), bytes, request);
}

NpyArray read_npy_array(ByteReader& bytes, Progress& progress) {
  const Literal header = read_header(bytes);
  NpyArray array{parse_shape(header.at("shape")), read_values(header, bytes, {Source(), progress, kMaxRows})};
  if (!header.at("descr").items.empty() || array.table.columns[0].kind == ColumnKind::text) {
    throw InputError("the array holds text or records. Save it as numbers, with array.astype(float).");
  }
  return array;
}

}  // namespace kstep::formats
