// NetCDF, classic and 4, through netCDF-C: a variable as a table, and the X and GUESS of a task.
#include <fmt/format.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <mutex>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/formats/binary/array.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"
#include "engine/formats/input.h"

namespace kstep::formats {

namespace {

void check(int status) {
  if (status == NC_NOERR) return;
  // A read past the end of a file in memory is reported as a forbidden attempt to extend it.
  throw InputError(fmt::format("the NetCDF file cannot be read: {}. Copy or save it again.",
                               status == EPERM ? "it is cut short" : nc_strerror(status)));
}

// The library is given bytes and never the user's name for them, which it might take for a URL. That also
// makes it fail on a classic file that is cut short, where from disk it would read zeros.
class File {
 public:
  explicit File(std::string_view bytes) : lock_(library_mutex()) {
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
  static std::mutex& library_mutex() {  // netCDF-C is not thread-safe
    static std::mutex mutex;
    return mutex;
  }

  std::lock_guard<std::mutex> lock_;
  std::string padded_;
  size_t padding_ = 0;
  int id_ = -1;
};

struct NumberType {
  nc_type code;
  ValueType type;
  std::optional<double> default_fill;  // the conventions define none for bytes
};

constexpr NumberType kNumberTypes[] = {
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
  NumberType number;
  std::vector<int> dimensions;
  std::vector<uint64_t> shape;
  bool is_coordinate = false;  // it labels the dimension of the same name
};

// Appends the arrays of numbers in a group and in those below it.
void list_variables(int group, const std::string& prefix, std::vector<Variable>& variables) {
  char name[NC_MAX_NAME + 1];
  int count = 0;
  check(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) {
    nc_type code = NC_NAT;
    int rank = 0;
    check(nc_inq_var(group, id, name, &code, &rank, nullptr, nullptr));
    const auto* number = std::find_if(std::begin(kNumberTypes), std::end(kNumberTypes),
                                      [&](const NumberType& type) { return type.code == code; });
    if (number == std::end(kNumberTypes) || rank == 0) continue;
    Variable variable{.name = prefix + as_utf8(name),
                      .group = group,
                      .id = id,
                      .number = *number,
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

// Empty if the attribute is absent or text.
std::vector<double> attribute(const Variable& variable, const char* name) {
  size_t length = 0;
  if (nc_inq_attlen(variable.group, variable.id, name, &length) != NC_NOERR) return {};
  std::vector<double> values(length);
  return nc_get_att_double(variable.group, variable.id, name, values.data()) == NC_NOERR
             ? values
             : std::vector<double>();
}

// Classic files have no unsigned types, and say so in an attribute.
bool is_marked_unsigned(const Variable& variable) {
  size_t length = 0;
  if (nc_inq_attlen(variable.group, variable.id, "_Unsigned", &length) != NC_NOERR) return false;
  std::string text(length, '\0');
  return nc_get_att_text(variable.group, variable.id, "_Unsigned", text.data()) == NC_NOERR &&
         lower_case(text).starts_with("true");
}

Field describe_values(const Variable& variable) {
  Field field{.type = variable.number.type};
  const bool made_unsigned = field.type.kind == ValueType::signed_integer && is_marked_unsigned(variable);
  if (made_unsigned) field.type.kind = ValueType::unsigned_integer;
  const auto stored = [&](double value) -> double {
    if (made_unsigned && value < 0) return value + std::ldexp(1.0, 8 * static_cast<int>(field.type.size));
    return variable.number.code == NC_FLOAT ? static_cast<float>(value) : value;
  };
  Packing& packing = field.packing;
  for (const double value : attribute(variable, "_FillValue")) packing.fills.push_back(stored(value));
  if (packing.fills.empty() && variable.number.default_fill)
    packing.fills.push_back(stored(*variable.number.default_fill));
  for (const double value : attribute(variable, "missing_value")) packing.fills.push_back(stored(value));
  for (const double value : attribute(variable, "valid_min")) packing.least = stored(value);
  for (const double value : attribute(variable, "valid_max")) packing.most = stored(value);
  if (const std::vector<double> range = attribute(variable, "valid_range"); range.size() == 2) {
    packing.least = stored(range[0]);
    packing.most = stored(range[1]);
  }
  for (const double value : attribute(variable, "scale_factor")) packing.scale = value;
  for (const double value : attribute(variable, "add_offset")) packing.offset = value;
  return field;
}

Table read_variables(const std::vector<Variable>& variables, const ReadRequest& request) {
  const std::vector<uint64_t>& shape = variables[0].shape;
  const size_t width = flattened_width(shape);
  check_shape(shape[0], width * variables.size());
  const uint64_t rows = std::min(shape[0], request.most_rows);
  const auto room = [&](const Variable& variable) {
    return (rows * width * variable.number.type.size + 7) / 8 * 8;
  };
  uint64_t bytes = 0;
  for (const Variable& variable : variables) bytes += room(variable);
  std::unique_ptr<char[]> data = allocate_array(bytes);

  request.progress.begin("Reading", rows * variables.size());
  std::vector<Field> fields;
  size_t offset = 0;
  for (const Variable& variable : variables) {
    Field field = describe_values(variable);
    field.stride = width * field.type.size;
    if (shape.size() == 1) field.name = variable.name;
    for (size_t c = 0; c < width; ++c) {
      field.first = offset + c * field.type.size;
      fields.push_back(field);
    }
    std::vector<size_t> start(shape.size());
    std::vector<size_t> count(shape.begin(), shape.end());
    for (; start[0] < rows; start[0] += count[0]) {
      count[0] = std::min<uint64_t>(rows - start[0], (size_t{64} << 20) / field.stride);
      check(nc_get_vara(variable.group, variable.id, start.data(), count.data(),
                        &data[offset + start[0] * field.stride]));
      request.progress.advance(count[0]);
    }
    offset += room(variable);
  }
  Table table = array_table(std::move(data), rows, std::move(fields), request);
  table.format = variables.size() == 1
                     ? fmt::format("NetCDF variable {}, {}", quote(variables[0].name), describe(shape))
                     : fmt::format("NetCDF, {} as columns", counted(variables.size(), "variable"));
  note_flattening(shape, table);
  return table;
}

void read_starts(const Variable& guess, uint64_t rows, Table& table) {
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
  table.k = k;
  table.start_rows.resize(restarts);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] >= 0 && values[i] < static_cast<double>(rows) && values[i] == std::floor(values[i]))) {
      throw InputError(fmt::format("GUESS[{}, {}] is {}, which is no row of X. Use row numbers from 0 to {}.",
                                   i / k, i % k, values[i], rows - 1));
    }
    table.start_rows[i / k].push_back(static_cast<uint64_t>(values[i]));
  }
  table.format += fmt::format(", with {} in GUESS", counted(restarts, "start"));
}

}  // namespace

Table read_netcdf(Input& input, const ReadRequest& request) {
  const FileContents contents = input.contents();
  File file(contents.bytes);
  std::vector<Variable> variables;
  list_variables(file.id(), "", variables);
  for (const Variable& variable : variables) file.check_whole(variable.group, variable.id, variable.shape);
  const std::vector<Variable> chosen = choose_variables(variables, request.source.variable);
  Table table = read_variables(chosen, request);
  const Variable* guess = find_variable(variables, "GUESS");
  if (guess != nullptr && chosen.size() == 1 && chosen[0].name == "X")
    read_starts(*guess, chosen[0].shape[0], table);
  return table;
}

}  // namespace kstep::formats
