// The table of options that fill in a recipe.
#include "app/commands/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/cluster/start.h"

namespace kstep {
namespace {

using Group = Option::Group;
using Values = Option::Values;

template <typename T>
const T& plain(const T& value) {
  return value;
}

template <typename T>
const T& plain(const std::optional<T>& value) {
  return *value;
}

template <typename T>
using Field = T& (*)(FitOptions&);

// An option with one value, kept in `field`.
template <typename T, typename Parse, typename Print>
Option single(Group group, const std::string& flag, std::string value_name, std::string help, Field<T> field,
              Parse parse, Print print) {
  const auto set = [=](FitOptions& options, const Values& values) {
    field(options) = parse(flag, values.back());
  };
  // NOLINTNEXTLINE(performance-unnecessary-value-param): `field` takes a recipe that it could change
  const auto get = [=](FitOptions options) {
    FitOptions defaults;
    return field(options) == field(defaults) ? Values{} : Values{print(plain(field(options)))};
  };
  return {group, flag, std::move(value_name), std::move(help), set, get};
}

Option text(Group group, const std::string& flag, std::string value_name, std::string help,
            Field<std::string> field) {
  return single(
      group, flag, std::move(value_name), std::move(help), field,
      [](const std::string&, const std::string& value) { return value; },
      [](const std::string& value) { return value; });
}

template <typename T>
Option count(Group group, const std::string& flag, std::string help, Field<T> field, uint64_t least,
             uint64_t most) {
  using Plain = std::remove_cvref_t<decltype(plain(T{}))>;
  return single(
      group, flag, "N", std::move(help), field,
      [=](const std::string& what, const std::string& value) {
        return static_cast<Plain>(parse_count(what, value, least, most));
      },
      [](Plain value) { return std::to_string(value); });
}

template <typename T>
Option choice(Group group, const std::string& flag, std::string help, Field<T> field, const Values& names) {
  using Plain = std::remove_cvref_t<decltype(plain(T{}))>;
  return single(
      group, flag, join(names, "|"), std::move(help), field,
      [&names](const std::string& what, const std::string& value) {
        return static_cast<Plain>(parse_choice(what, value, names));
      },
      [&names](Plain value) { return name_of(value, names); });
}

Values parse_column_list(const std::string& list) {
  Values names(list.empty() ? 0 : 1);
  for (size_t i = 0; i < list.size(); ++i) {
    const bool escape = list[i] == '\\' && i + 1 < list.size() && (list[i + 1] == ',' || list[i + 1] == '\\');
    if (list[i] == ',') {
      names.emplace_back();
    } else {
      names.back() += list[escape ? ++i : i];
    }
  }
  return names;
}

// A new choice of columns drops what was excluded from the old.
void set_columns(FitOptions& options, const Values& values) {
  options.columns = parse_column_list(values.back());
  options.excluded.clear();
}

Values get_columns(const Values& names) { return names.empty() ? Values{} : Values{column_list(names)}; }

int parse_block_size(const std::string& flag, const std::string& value) {
  const uint64_t size = parse_count(flag, value, 32, 1024);
  if (size % 32 != 0) throw InputError(fmt::format("{} must be a multiple of 32, not {}.", flag, size));
  return static_cast<int>(size);
}

void set_stops(FitOptions& options, const Values& values) {
  options.stops.clear();
  for (const std::string& value : values) {
    if (!value.empty()) options.stops.push_back(parse_stop_rule(value));
  }
}

Values get_stops(const FitOptions& options) {
  Values values;
  for (const StopRule& rule : options.stops) values.push_back(rule.full_text());
  return values;
}

#define KSTEP_FIELD(path) (+[](FitOptions & options) -> auto& { return options.path; })

std::vector<Option> make_options() {
  return {
      {Group::data, "--columns", "A,B,...", "The columns to fit, by name or number (all that hold numbers)",
       set_columns, [](const FitOptions& options) { return get_columns(options.columns); }},
      {Group::data, "--exclude", "A,B,...", "Columns to leave out, such as an ID; may be repeated",
       [](FitOptions& options, const Values& values) {
         options.excluded = parse_column_list(join(values, ","));
       },
       [](const FitOptions& options) { return get_columns(options.excluded); }},
      choice(Group::data, "--scale", "Scale each column first (none)", KSTEP_FIELD(scale), kScaleNames),
      {Group::data, "--missing", "VALUE", "A further spelling of a missing value; may be repeated",
       [](FitOptions& options, const Values& values) { options.source.missing = values; },
       [](const FitOptions& options) { return options.source.missing; }},
      text(Group::data, "--variable", "NAME", "The array inside a NetCDF or .npz file",
           KSTEP_FIELD(source.variable)),
      text(Group::data, "--delimiter", "comma|semicolon|tab|space|bar|CHAR",
           "What separates the columns (detected)", KSTEP_FIELD(source.delimiter)),
      text(Group::data, "--decimal", "point|comma", "The decimal mark (detected)",
           KSTEP_FIELD(source.decimal)),
      text(Group::data, "--header", "yes|no|LINE",
           "Whether, or on which line, the columns are named (detected)", KSTEP_FIELD(source.header)),

      count(Group::model, "-k", "The number of clusters", KSTEP_FIELD(k), 1, kMaxClusters),
      choice(Group::model, "--model", "gmm runs k-means and goes on with EM (kmeans)", KSTEP_FIELD(model),
             kModelNames),
      choice(Group::model, "--covariance", "The covariances of a mixture (full)", KSTEP_FIELD(covariance),
             kCovarianceNames),
      text(Group::model, "--init", "START",
           "kmeans++ (default), random, farthest, first, spaced, rows:I,J,..., or a file of means or a saved "
           "model",
           KSTEP_FIELD(init)),
      count(Group::model, "--seed", "Decides a random start (0)", KSTEP_FIELD(seed), 0, UINT64_MAX),
      count(Group::model, "--restarts", "Run from this many starts and keep the best (1)",
            KSTEP_FIELD(restarts), 1, 100000),
      count(Group::model, "--max-iter", "The most updates; for gmm, of EM (300)", KSTEP_FIELD(max_iter), 0,
            kMostUpdates),
      count(Group::model, "--kmeans-iter", "The most k-means updates before EM (300)",
            KSTEP_FIELD(kmeans_iter), 0, kMostUpdates),
      {Group::model, "--stop", "RULE",
       "labels:F, shift:D, inertia:R, distance:D, likelihood:D, total-likelihood:D or never; may be repeated "
       "(labels:0, likelihood:1e-6)",
       set_stops, get_stops},
      choice(Group::model, "--empty", "What an empty cluster does (keep)", KSTEP_FIELD(empty), kEmptyNames),
      single(
          Group::model, "--reg", "X", "Added to the diagonal of each covariance (1e-6)", KSTEP_FIELD(reg),
          [](const std::string& flag, const std::string& value) {
            return parse_number(flag, value, 0, INFINITY);
          },
          shortest),

      choice(Group::machine, "--backend", "Where to compute (auto: CUDA if usable, else the CPU)",
             KSTEP_FIELD(device.kind), kBackendNames),
      count(Group::machine, "--threads", "CPU threads (0: all); changes no result", KSTEP_FIELD(threads), 0,
            4096),
      single(Group::machine, "--block-size", "N", "CUDA threads per block (256); changes no result",
             KSTEP_FIELD(device.block_size), parse_block_size, [](int size) { return std::to_string(size); }),
  };
}

#undef KSTEP_FIELD

}  // namespace

const std::vector<Option>& option_table() {
  static const std::vector<Option> table = make_options();
  return table;
}

void apply_options(FitOptions& options, std::span<const std::string> words) {
  const std::vector<Option>& table = option_table();
  Values flags;
  for (const Option& option : table) flags.push_back(option.flag);
  std::vector<Values> given(table.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    Values& values = given[parse_choice("an option", words[i].substr(0, equals), flags)];
    if (equals == std::string::npos && i + 1 == words.size()) {
      throw InputError(fmt::format("{} needs a value after it.", words[i]));
    }
    values.push_back(equals == std::string::npos ? words[++i] : words[i].substr(equals + 1));
  }
  for (size_t i = 0; i < table.size(); ++i) {
    if (!given[i].empty()) table[i].set(options, given[i]);
  }
}

std::vector<std::string> words_of(const FitOptions& options) {
  Values words{options.source.location};
  for (const Option& option : option_table()) {
    for (const std::string& value : option.get(options)) words.insert(words.end(), {option.flag, value});
  }
  return words;
}

std::string column_list(const std::vector<std::string>& names) {
  Values escaped;
  for (const std::string& name : names) {
    std::string& text = escaped.emplace_back();
    for (const char c : name) text.append(c == ',' || c == '\\' ? "\\" : "").push_back(c);
  }
  return join(escaped, ",");
}

}  // namespace kstep
