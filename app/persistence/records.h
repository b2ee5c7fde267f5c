// What the files that read and write a .kstep file share. Nothing else includes this: the JSON library is
// slow to compile.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "app/persistence/workspace_file.h"

namespace kstep::records {

// The file can be parsed, but its content is impossible.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* what) {
  if (!holds) throw Damage(what);
}

template <typename T, typename = void>
struct Serializer : nlohmann::adl_serializer<T> {};

// Checks the range of integers, which the library would cast silently. An int must also stay small enough
// that adding two cannot overflow.
template <typename T>
struct Serializer<T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>>
    : nlohmann::adl_serializer<T> {
  static void from_json(const auto& number, T& value) {
    require(number.is_number_integer(), "a count is not a whole number");
    nlohmann::from_json(number, value);
    const auto exact = number.template get<double>();
    require(static_cast<double>(value) == exact && (std::is_unsigned_v<T> || std::abs(exact) <= kMostUpdates),
            "a count is out of range");
  }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, double,
                                  std::allocator, Serializer>;
// Writes one line of the file: {"KIND": record}.
using Emit = std::function<void(const char* kind, Json record)>;

template <typename T>
void put(Json& record, const char* key, const std::optional<T>& value) {
  if (value) record[key] = *value;
}

template <typename T>
void take(const Json& record, const char* key, std::optional<T>& value) {
  if (record.contains(key)) value = record[key].get<T>();
}

// A file holds plain text, so the settings that a message mentions are written as flags.
inline std::vector<std::string> plain_messages(std::vector<std::string> messages) {
  for (std::string& message : messages) message = as_flags(message);
  return messages;
}

// A path that is not UTF-8 cannot be a JSON string, and is written as a list of bytes.
inline Json path_record(const std::string& path) {
  const Json text = path;
  return Json::parse(text.dump(-1, ' ', false, Json::error_handler_t::replace)) == text
             ? text
             : Json(std::vector<uint8_t>(path.begin(), path.end()));
}

inline std::string path_from(const Json& record) {
  if (record.is_string()) return record;
  const std::vector<uint8_t> bytes = record;
  return {bytes.begin(), bytes.end()};
}

// A set of rows is written as its words, which the file's compression shrinks wherever they repeat.
inline Json rows_record(const RowSet& rows) { return std::vector(rows.words().begin(), rows.words().end()); }

inline RowSet rows_from(const Json& record, const Table& table) {
  RowSet rows(record.get<std::vector<uint64_t>>());
  require(rows.end() <= table.rows, "it names rows that its data does not have");
  return rows;
}

template <typename Enum>
Enum named(const Json& name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  require(found != names.end(), "it uses a name that kstep does not know");
  return static_cast<Enum>(found - names.begin());
}

// Steps, and the settings, models and sums that they share. Each is written once, and known by its number
// from then on.
class StepWriter {
 public:
  explicit StepWriter(Emit emit) : emit_(std::move(emit)) {}
  size_t number_of(const StepPtr& step);
  size_t number_of(const ModelPtr& model);

 private:
  template <typename T, typename Describe>
  size_t number_of(const char* kind, const std::shared_ptr<const T>& item, const Describe& describe);

  Emit emit_;
  std::map<std::string, std::map<const void*, size_t>> numbers_;
};

class StepReader {
 public:
  // Returns whether the record is of one of its kinds.
  bool read(const std::string& kind, const Json& record);
  const StepPtr& step(size_t number) const;
  const ModelPtr& model(size_t number) const;

 private:
  StepPtr step_of(const Json& record) const;

  std::vector<std::shared_ptr<const Settings>> settings_;
  std::vector<ModelPtr> models_;
  std::vector<std::shared_ptr<const Sums>> sums_;
  std::vector<StepPtr> steps_;
};

// Throws unless `step` could have followed `previous`, which is null at a run's start, on this data.
void require_valid_successor(const Step* previous, const Step& step, const Dataset& data);

// A table is embedded if it is small or has no file. Otherwise the record says where it is, and what it
// holds.
Json table_record(const Job& job, const std::string& workspace_path, Checksums& checksums,
                  Progress& progress);
// It sets `source.location`. The source's other options must already be set, since the file may be read
// again.
PointSetPtr point_set_from(const Json& record, Source& source, const std::string& workspace_path,
                           const std::string& data_path, Progress& progress);

// view_records.cpp. The record also holds the cursor and the breakpoints, which `view_from` does not read.
Json view_record(const Snapshot& snapshot);
View view_from(const Json& record, const Run& run, Progress& progress);  // without the pane of a compared run
bool needs_version_2(const View& view);

}  // namespace kstep::records
