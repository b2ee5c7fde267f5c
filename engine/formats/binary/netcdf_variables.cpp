// Chooses and reads the variables of a NetCDF file, and the starts in the GUESS of a task.
#include "engine/formats/binary/netcdf_variables.h"

#include <fmt/format.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/formats/binary/netcdf_attributes.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

void check(int status) {
  if (status == NC_NOERR) return;
  if (status == NC_ENOFILTER || status == NC_EFILTER) {
    throw InputError(
        "the NetCDF file is compressed with a filter that is not installed here. Point HDF5_PLUGIN_PATH to "
        "the filter's plugin, or save the data again with zlib compression or none.");
  }
  // A read past the end of a file in memory is reported as a forbidden attempt to extend it.
  throw InputError(fmt::format("the NetCDF file cannot be read: {}. Copy or save it again.",
                               status == EPERM ? "it is cut short" : nc_strerror(status)));
}

// The library is given bytes and never the user's name for them, which it might take for a URL. That also
// makes it fail on a classic file that is cut short, where from disk it would read zeros.
class File {
 public:
  explicit File(std::string_view bytes) {
    int status = nc_open_mem("data", NC_NOWRITE, bytes.size(), const_cast<char*>(bytes.data()), &id_);
    // The library reads a classic header in chunks, which can overrun a small file. Try again with padding.
    if (status == EPERM) {
      require_memory(2 * bytes.size(), "the NetCDF header");
      padding_ = bytes.size() + 4096;
      padded_ = std::string(bytes).append(padding_, '\0');
      status = nc_open_mem("data", NC_NOWRITE, padded_.size(), padded_.data(), &id_);
    }
    check(status);
  }
  ~File() { nc_close(id_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int id() const { return id_; }

  // Throws if the variable extends into the padding that the constructor added, which means that the file is
  // cut short. It reads the last value with two different paddings, and the two must agree.
  void check_whole(int group, int variable, const std::vector<uint64_t>& shape) {
    std::vector<size_t> last(shape.begin(), shape.end());
    if (padding_ == 0 || std::find(last.begin(), last.end(), 0) != last.end()) return;
    for (size_t& index : last) --index;
    uint64_t values[2] = {};
    for (const int filler : {0, 1}) {
      std::fill_n(padded_.rbegin(), padding_, filler);
      check(nc_get_var1(group, variable, last.data(), &values[filler]));
    }
    if (values[0] != values[1]) check(EPERM);
  }

 private:
  std::string padded_;
  size_t padding_ = 0;
  int id_ = -1;
};

constexpr NetcdfNumberType kNumberTypes[] = {
    {NC_BYTE, {ValueType::signed_integer, 1}, std::nullopt},
    {NC_UBYTE, {ValueType::unsigned_integer, 1}, std::nullopt},
    {NC_SHORT, {ValueType::signed_integer, 2}, NC_FILL_SHORT},
    {NC_USHORT, {ValueType::unsigned_integer, 2}, NC_FILL_USHORT},
    {NC_INT, {ValueType::signed_integer, 4}, NC_FILL_INT},
    {NC_UINT, {ValueType::unsigned_integer, 4}, NC_FILL_UINT},
    {NC_INT64, {ValueType::signed_integer, 8}, static_cast<double>(NC_FILL_INT64)},
    {NC_UINT64, {ValueType::unsigned_integer, 8}, static_cast<double>(NC_FILL_UINT64)},
    {NC_FLOAT, {ValueType::floating, 4}, NC_FILL_FLOAT},
    {NC_DOUBLE, {ValueType::floating, 8}, NC_FILL_DOUBLE}};

struct Variable {
  std::string name;  // with its groups: "run/X"
  int group = 0;
  int id = 0;
  NetcdfNumberType number;  // of a variable of text, only the code is set
  std::vector<int> dimensions;
  std::vector<uint64_t> shape;
  bool is_coordinate = false;  // it labels the dimension of the same name

  bool is_text() const { return number.code == NC_CHAR || number.code == NC_STRING; }
};

// Appends the arrays of numbers and of text in a group and in those below it.
void list_variables(int group, const std::string& prefix, std::vector<Variable>& variables) {
  char name[NC_MAX_NAME + 1];
  int count = 0;
  check(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) {
    nc_type code = NC_NAT;
    int rank = 0;
    check(nc_inq_var(group, id, name, &code, &rank, nullptr, nullptr));
    const auto* number = std::find_if(std::begin(kNumberTypes), std::end(kNumberTypes),
                                      [&](const NetcdfNumberType& type) { return type.code == code; });
    const bool is_text = code == NC_CHAR || code == NC_STRING;
    if ((number == std::end(kNumberTypes) && !is_text) || rank == 0) continue;
    Variable variable{.name = prefix + as_utf8(name),
                      .group = group,
                      .id = id,
                      .number = is_text ? NetcdfNumberType{code} : *number,
                      .dimensions = std::vector<int>(rank)};
    check(nc_inq_vardimid(group, id, variable.dimensions.data()));
    for (const int dimension : variable.dimensions) {
      size_t length = 0;
      check(nc_inq_dim(group, dimension, name, &length));
      variable.shape.push_back(length);
      variable.is_coordinate = rank == 1 && variable.name == prefix + name;
    }
    variables.push_back(std::move(variable));
  }
  check(nc_inq_grps(group, &count, nullptr));
  std::vector<int> children(count);
  check(nc_inq_grps(group, nullptr, children.data()));
  for (const int child : children) {
    check(nc_inq_grpname(child, name));
    list_variables(child, prefix + as_utf8(name) + "/", variables);
  }
}

const Variable* find_variable(const std::vector<Variable>& variables, std::string_view name) {
  if (name.starts_with('/')) name.remove_prefix(1);
  const auto found =
      std::find_if(variables.begin(), variables.end(), [&](const Variable& v) { return v.name == name; });
  return found == variables.end() ? nullptr : &*found;
}

// One array, or several vectors along one dimension, which become the columns.
std::vector<Variable> choose_variables(const std::vector<Variable>& variables, const std::string& wanted) {
  if (variables.empty())
    throw InputError("the NetCDF file holds no array of numbers. Check that it is the right file.");
  const Variable* named = find_variable(variables, wanted.empty() ? "X" : wanted);
  if (named != nullptr && (!wanted.empty() || named->shape.size() == 2)) return {*named};
  std::vector<Variable> data;
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    names.push_back(variable.name);
    if (!variable.is_coordinate) data.push_back(variable);
  }
  const bool aligned = std::all_of(data.begin(), data.end(), [&](const Variable& variable) {
    return variable.shape.size() == 1 && variable.dimensions == data[0].dimensions;
  });
  if (wanted.empty() && !data.empty() && (data.size() == 1 || aligned)) return data;
  throw InputError(fmt::format(
      "the file holds {}. Choose one with {} from: {}.",
      wanted.empty() ? counted(names.size(), "array") : "no array of numbers named " + quote(wanted),
      mention(Setting::variable), quoted_list(names)));
}

// Of the variables of text, those with a string for each row of `data`. The second dimension of an array of
// characters is the strings' length.
std::vector<Variable> texts_beside(const Variable& data, std::vector<Variable> texts) {
  std::erase_if(texts, [&](const Variable& text) {
    return text.dimensions[0] != data.dimensions[0] || text.shape[0] != data.shape[0] ||
           text.shape.back() == 0 || text.shape.size() > (text.number.code == NC_CHAR ? 2 : 1);
  });
  return texts;
}

// Calls read(start, count) for one range of the first `rows` after another. A range has at most 64 MiB and
// some thousands of chunks: HDF5 takes kilobytes of memory for each chunk in a call, and along an unlimited
// dimension a chunk is usually one row.
void for_each_piece(const Variable& variable, uint64_t rows, size_t row_bytes,
                    const std::function<void(const size_t* start, const size_t* count)>& read) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  constexpr size_t kMostChunks = 4096;
  std::vector<size_t> count(variable.shape.begin(), variable.shape.end());
  std::vector<size_t> chunk(count.size());
  int storage = NC_CONTIGUOUS;
  check(nc_inq_var_chunking(variable.group, variable.id, &storage, chunk.data()));
  size_t most_rows = std::max<size_t>(kMostBytes / row_bytes, 1);
  if (storage == NC_CHUNKED) {
    size_t chunks_across = 1;
    for (size_t axis = 1; axis < count.size(); ++axis)
      chunks_across *= (count[axis] + chunk[axis] - 1) / chunk[axis];
    most_rows = std::min(most_rows, chunk[0] * std::max<size_t>(kMostChunks / chunks_across, 1));
  }
  for (std::vector<size_t> start(count.size()); start[0] < rows; start[0] += count[0]) {
    count[0] = std::min<uint64_t>(rows - start[0], most_rows);
    read(start.data(), count.data());
  }
}

// Strings of one length, padded with zeros.
struct PaddedTexts {
  size_t length = 1;
  std::string bytes;
};

PaddedTexts read_texts(const Variable& variable, uint64_t rows) {
  PaddedTexts texts{variable.shape.size() == 2 ? variable.shape[1] : 1};
  const auto make_room = [&] {
    if (texts.length > (size_t{1} << 30))
      throw InputError(fmt::format("the texts of {} are over 1 GiB long. Save the file without them.",
                                   quote(variable.name)));
    require_memory(2 * rows * texts.length, "the text of the rows");
    texts.bytes.resize(rows * texts.length);
  };
  if (variable.number.code == NC_CHAR) {
    make_room();
    for_each_piece(variable, rows, texts.length, [&](const size_t* start, const size_t* count) {
      check(
          nc_get_vara_text(variable.group, variable.id, start, count, &texts.bytes[start[0] * texts.length]));
    });
    return texts;
  }
  require_memory(rows * 64, "the text of the rows");  // a pointer and a small allocation for each
  std::vector<char*> strings(rows);
  const auto free_strings = [&](char** all) { nc_free_string(rows, all); };
  const std::unique_ptr<char*, decltype(free_strings)> owner(strings.data(), free_strings);
  for_each_piece(variable, rows, sizeof(char*), [&](const size_t* start, const size_t* count) {
    check(nc_get_vara_string(variable.group, variable.id, start, count, &strings[start[0]]));
  });
  const auto string = [&](size_t row) {
    return std::string_view(strings[row] == nullptr ? "" : strings[row]);
  };
  for (size_t row = 0; row < rows; ++row) texts.length = std::max(texts.length, string(row).size());
  make_room();
  for (size_t row = 0; row < rows; ++row) string(row).copy(&texts.bytes[row * texts.length], texts.length);
  return texts;
}

// A variable's values are padded to whole doubles, so that those of the next are aligned.
uint64_t padded_size(uint64_t bytes) { return (bytes + 7) / 8 * 8; }

NetcdfLayout lay_out_numbers(const std::vector<Variable>& variables, uint64_t most_rows) {
  const std::vector<uint64_t>& shape = variables[0].shape;
  const size_t width = flattened_width(shape);
  NetcdfLayout layout{.rows = std::min(shape[0], most_rows), .shape = shape};
  for (const Variable& variable : variables) {
    Field field = describe_values(variable.group, variable.id, variable.number, layout.notes);
    field.stride = width * field.type.size;
    if (shape.size() == 1) field.name = variable.name;
    for (size_t c = 0; c < width; ++c) {
      field.first = layout.bytes + c * field.type.size;
      layout.fields.push_back(field);
    }
    layout.bytes += padded_size(layout.rows * field.stride);
  }
  layout.format = variables.size() == 1
                      ? fmt::format("NetCDF variable {}, {}", quote(variables[0].name), describe(shape))
                      : fmt::format("NetCDF, {} as columns", counted(variables.size(), "variable"));
  return layout;
}

void read_numbers(const Variable& variable, uint64_t rows, const TextSink& take_values) {
  const size_t stride = flattened_width(variable.shape) * variable.number.type.size;
  std::string piece;
  for_each_piece(variable, rows, stride, [&](const size_t* start, const size_t* count) {
    piece.resize(count[0] * stride);
    check(nc_get_vara(variable.group, variable.id, start, count, piece.data()));
    take_values(piece);
  });
  take_values(std::string(padded_size(rows * stride) - rows * stride, '\0'));
}

void read_starts(const Variable& guess, uint64_t rows, NetcdfLayout& layout) {
  constexpr uint64_t kMostStarts = uint64_t{1} << 24;
  const size_t k = guess.shape.back();
  const uint64_t restarts = guess.shape.size() == 2 ? guess.shape[0] : 1;
  if (guess.shape.size() > 2 || k == 0 || restarts == 0 || restarts > kMostStarts / k) {
    throw InputError(fmt::format(
        "GUESS has the shape {}. Give it a row of k row numbers for each restart, {} at most in all.",
        describe(guess.shape), grouped(kMostStarts)));
  }
  std::vector<double> values(restarts * k);
  check(nc_get_var_double(guess.group, guess.id, values.data()));
  layout.start_rows.resize(restarts);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] >= 0 && values[i] < static_cast<double>(rows) && values[i] == std::floor(values[i]))) {
      throw InputError(fmt::format("GUESS[{}, {}] is {}, which is no row of X. Use row numbers from 0 to {}.",
                                   i / k, i % k, values[i], rows - 1));
    }
    layout.start_rows[i / k].push_back(static_cast<uint64_t>(values[i]));
  }
  layout.format += fmt::format(", with {} in GUESS", counted(restarts, "start"));
}

}  // namespace

std::vector<std::string> list_netcdf_arrays(std::string_view file_bytes) {
  const File file(file_bytes);
  std::vector<Variable> variables;
  list_variables(file.id(), "", variables);
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    if (!variable.is_text()) names.push_back(variable.name);
  }
  return names;
}

void read_netcdf_variables(std::string_view file_bytes, const ReadRequest& request,
                           const std::function<void(const NetcdfLayout&)>& take_layout,
                           const TextSink& take_values) {
  File file(file_bytes);
  std::vector<Variable> variables;
  list_variables(file.id(), "", variables);
  for (const Variable& variable : variables) {
    if (variable.number.code != NC_STRING) file.check_whole(variable.group, variable.id, variable.shape);
  }
  std::vector<Variable> texts;
  std::ranges::copy_if(variables, std::back_inserter(texts), &Variable::is_text);
  std::erase_if(variables, std::mem_fn(&Variable::is_text));
  const std::vector<Variable> chosen = choose_variables(variables, request.source.variable);
  texts = texts_beside(chosen[0], std::move(texts));
  check_shape(chosen[0].shape[0], flattened_width(chosen[0].shape) * chosen.size() + texts.size());

  NetcdfLayout layout = lay_out_numbers(chosen, request.most_rows);
  std::vector<PaddedTexts> strings;
  for (const Variable& text : texts) {
    const size_t length = strings.emplace_back(read_texts(text, layout.rows)).length;
    layout.fields.push_back(
        {.name = text.name, .type = {ValueType::bytes, length}, .first = layout.bytes, .stride = length});
    layout.bytes += layout.rows * length;
  }
  const Variable* guess = find_variable(variables, "GUESS");
  if (guess != nullptr && chosen.size() == 1 && chosen[0].name == "X")
    read_starts(*guess, chosen[0].shape[0], layout);

  take_layout(layout);
  for (const Variable& variable : chosen) read_numbers(variable, layout.rows, take_values);
  for (const PaddedTexts& column : strings) take_values(column.bytes);
}

}  // namespace kstep::formats
