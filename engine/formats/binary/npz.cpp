// NumPy's .npz: a zip archive of .npy files, read through libzip.
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/owned.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/input.h"
#include "engine/formats/readers.h"

namespace kstep::formats {

namespace {

[[noreturn]] void refuse_archive(std::string_view cause) {
  throw InputError(fmt::format("the zip archive cannot be read: {}. Copy or save it again.", cause));
}

class Member final : public ByteReader {
 public:
  Member(zip_t* archive, const std::string& name, Progress& progress)
      : file_(zip_fopen(archive, name.c_str(), 0), zip_fclose), progress_(progress) {
    zip_stat_t status;
    if (!file_ || zip_stat(archive, name.c_str(), 0, &status) != 0) refuse_archive(zip_strerror(archive));
    left_ = status.size;
    progress.begin("Unpacking", left_);
  }

  size_t read(char* out, size_t count) override {
    size_t done = 0;
    while (done < count) {
      const zip_int64_t length = zip_fread(file_.get(), out + done, std::min<size_t>(count - done, 1 << 22));
      if (length < 0) refuse_archive(zip_file_strerror(file_.get()));
      if (length == 0) break;
      done += length;
      progress_.advance(length);
    }
    left_ -= std::min<uint64_t>(left_, done);
    return done;
  }

  std::optional<uint64_t> most_left() const override { return left_; }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  Progress& progress_;
  uint64_t left_ = 0;
};

Owned<zip_t> open_archive(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive == nullptr) {
    zip_source_free(source);
    refuse_archive(cause);
  }
  return {archive, zip_discard};
}

std::vector<std::string> array_names(zip_t* archive) {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    const char* entry = zip_get_name(archive, i, 0);
    const std::string_view name = entry == nullptr ? "" : entry;
    if (name.ends_with(".npy")) names.emplace_back(name.substr(0, name.size() - 4));
  }
  return names;
}

std::string choose_array(zip_t* archive, const std::string& wanted) {
  const std::vector<std::string> names = array_names(archive);
  if (names.empty()) {
    throw InputError("the file is a zip archive with no NumPy array. Unpack it, and open the table inside.");
  }
  if (wanted.empty() && names.size() == 1) return names[0];
  if (std::find(names.begin(), names.end(), wanted) != names.end()) return wanted;
  throw InputError(fmt::format("the file holds {}. Choose one with {} from: {}.",
                               wanted.empty() ? counted(names.size(), "array") : "no array " + quote(wanted),
                               mention(Setting::variable), quoted_list(names)));
}

}  // namespace

bool holds_workbook(Input& zip_archive) {
  const FileContents contents = zip_archive.contents();
  const auto archive = open_archive(contents.bytes);
  const auto holds = [&](const char* name) {
    return zip_name_locate(archive.get(), name, ZIP_FL_NOCASE) >= 0;
  };
  return holds("xl/workbook.xml") || holds("xl/workbook.bin") || (holds("content.xml") && holds("mimetype"));
}

std::vector<std::string> npz_array_names(Input& input) {
  const FileContents contents = input.contents();
  return array_names(open_archive(contents.bytes).get());
}

Table read_npz(Input& input, const ReadRequest& request) {
  const FileContents contents = input.contents();
  const auto archive = open_archive(contents.bytes);
  const std::string name = choose_array(archive.get(), request.source.variable);
  Member member(archive.get(), name + ".npy", request.progress);
  Table table = read_npy(member, request);
  table.format += fmt::format(", named {} in an .npz archive", quote(name));
  return table;
}

}  // namespace kstep::formats
