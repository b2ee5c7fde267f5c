// The table of options that fill in FitOptions.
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
Option single(Group group, Setting setting, std::string value_name, std::string help, Field<T> field,
              Parse parse, Print print) {
  const auto set = [=](FitOptions& options, const Values& values) {
    field(options) = parse(mention(setting), values.back());
  };
  // NOLINTNEXTLINE(performance-unnecessary-value-param): `field` takes options that it could change
  const auto get = [=](FitOptions options) {
    FitOptions defaults;
    return field(options) == field(defaults) ? Values{} : Values{print(plain(field(options)))};
  };
  return {group, setting, std::move(value_name), std::move(help), set, get};
}

Option text(Group group, Setting setting, std::string value_name, std::string help,
            Field<std::string> field) {
  return single(
      group, setting, std::move(value_name), std::move(help), field,
      [](const std::string&, const std::string& value) { return value; },
      [](const std::string& value) { return value; });
}

template <typename T>
Option count(Group group, Setting setting, std::string help, Field<T> field, uint64_t least, uint64_t most) {
  using Plain = std::remove_cvref_t<decltype(plain(T{}))>;
  return single(
      group, setting, "N", std::move(help), field,
      [=](const std::string& what, const std::string& value) {
        return static_cast<Plain>(parse_count(what, value, least, most));
      },
      [](Plain value) { return std::to_string(value); });
}

template <typename T>
Option choice(Group group, Setting setting, std::string help, Field<T> field, const Values& names) {
  using Plain = std::remove_cvref_t<decltype(plain(T{}))>;
  return single(
      group, setting, join(names, "|"), std::move(help), field,
      [&names](const std::string& what, const std::string& value) {
        return static_cast<Plain>(parse_choice(what, value, names));
      },
      [&names](Plain value) { return name_of(value, names); });
}

Option on_or_off(Group group, Setting setting, std::string help, Field<bool> field) {
  static const Values names = {"off", "on"};
  Option option = choice(group, setting, std::move(help), field, names);
  option.is_switch = true;
  return option;
}

std::string text_of(const StopRule& rule) { return rule.full_text(); }

// An option that may be repeated. An empty value adds nothing, so it alone clears the list.
template <typename T>
Option repeatable(Group group, Setting setting, std::string value_name, std::string help,
                  std::vector<T> FitOptions::*field, T (*parse)(std::string_view)) {
  const auto set = [=](FitOptions& options, const Values& values) {
    (options.*field).clear();
    for (const std::string& value : values) {
      if (!value.empty()) (options.*field).push_back(parse(value));
    }
  };
  const auto get = [=](const FitOptions& options) {
    Values values;
    for (const T& item : options.*field) values.push_back(text_of(item));
    return values;
  };
  return {group, setting, std::move(value_name), std::move(help), set, get};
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

int parse_block_size(const std::string& what, const std::string& value) {
  const uint64_t size = parse_count(what, value, 32, 1024);
  if (size % 32 != 0) throw InputError(fmt::format("{} must be a multiple of 32, not {}.", what, size));
  return static_cast<int>(size);
}

std::optional<double> parse_circles(const std::string& what, const std::string& value) {
  if (value == "off") return std::nullopt;
  if (value == "auto") return 0;
  return parse_number(what + " (or auto, or off)", value, 1e-150, 1e150);
}

#define KSTEP_FIELD(path) (+[](FitOptions & options) -> auto& { return options.path; })

std::vector<Option> make_options() {
  return {
      {Group::data, Setting::columns, "A,B,...",
       "The columns to fit, by name or number (all that hold numbers)", set_columns,
       [](const FitOptions& options) { return get_columns(options.columns); }},
      {Group::data, Setting::exclude, "A,B,...", "Columns to leave out, such as an ID; may be repeated",
       [](FitOptions& options, const Values& values) {
         options.excluded = parse_column_list(join(values, ","));
       },
       [](const FitOptions& options) { return get_columns(options.excluded); }},
      text(Group::data, Setting::truth, "COLUMN",
           "Known classes, as text or whole numbers, to compare the clusters with; not fitted by default",
           KSTEP_FIELD(truth)),
      repeatable(
          Group::data, Setting::where, "CONDITION",
          "Fit only the rows that meet it, such as 'Year>=2010', by =, !=, <, <=, > or >=; may be repeated",
          &FitOptions::where, parse_condition),
      repeatable(Group::data, Setting::transform, "COLUMN=log|log1p|sqrt",
                 "Transform a column before it is scaled, or with * every fitted column; may be repeated",
                 &FitOptions::transforms, parse_transform),
      choice(Group::data, Setting::scale, "Scale each column first (none)", KSTEP_FIELD(scale), kScaleNames),
      on_or_off(Group::data, Setting::unit_rows, "After scaling, give each row length 1, to cluster by angle",
                KSTEP_FIELD(unit_rows)),
      {Group::data, Setting::missing, "VALUE", "A further spelling of a missing value; may be repeated",
       [](FitOptions& options, const Values& values) { options.source.missing = values; },
       [](const FitOptions& options) { return options.source.missing; }},
      text(Group::data, Setting::variable, "NAME",
           "The sheet of a workbook, or the array inside a NetCDF or .npz file",
           KSTEP_FIELD(source.variable)),
      text(Group::data, Setting::delimiter, "comma|semicolon|tab|space|bar|CHAR",
           "What separates the columns (detected)", KSTEP_FIELD(source.delimiter)),
      text(Group::data, Setting::decimal, "point|comma", "The decimal mark (detected)",
           KSTEP_FIELD(source.decimal)),
      text(Group::data, Setting::header, "yes|no|LINE",
           "Whether, or on which line, the columns are named (detected)", KSTEP_FIELD(source.header)),

      count(Group::model, Setting::k, "The number of clusters", KSTEP_FIELD(k), 1, kMaxClusters),
      choice(Group::model, Setting::model, "gmm runs k-means and goes on with EM (kmeans)",
             KSTEP_FIELD(model), kModelNames),
      choice(Group::model, Setting::covariance, "The covariances of a mixture (full)",
             KSTEP_FIELD(covariance), kCovarianceNames),
      text(Group::model, Setting::init, "START",
           "kmeans++ (default), random, farthest, first, spaced, rows:I,J,..., or a file of means or a saved "
           "model",
           KSTEP_FIELD(init)),
      count(Group::model, Setting::seed, "Decides a random start (0)", KSTEP_FIELD(seed), 0, UINT64_MAX),
      count(Group::model, Setting::restarts, "Run from this many starts and keep the best (1)",
            KSTEP_FIELD(restarts), 1, 100000),
      count(Group::model, Setting::max_iter, "The most updates; for gmm, of EM (300)", KSTEP_FIELD(max_iter),
            0, kMostUpdates),
      count(Group::model, Setting::kmeans_iter, "The most k-means updates before EM (300)",
            KSTEP_FIELD(kmeans_iter), 0, kMostUpdates),
      single(Group::model, Setting::circles, "SD|auto|off",
             "Start EM with no k-means, from round Gaussians of this standard deviation (off)",
             KSTEP_FIELD(circles), parse_circles,
             [](double deviation) { return deviation == 0 ? "auto" : shortest(deviation); }),
      repeatable(Group::model, Setting::stop, "RULE",
                 "labels:F, shift:D, inertia:R, distance:D, likelihood:D, total-likelihood:D or never; may "
                 "be repeated (labels:0, likelihood:1e-6)",
                 &FitOptions::stops, parse_stop_rule),
      choice(Group::model, Setting::empty, "What an empty cluster does (keep)", KSTEP_FIELD(empty),
             kEmptyNames),
      single(
          Group::model, Setting::reg, "X", "Added to the diagonal of each covariance (1e-6)",
          KSTEP_FIELD(reg),
          [](const std::string& what, const std::string& value) {
            return parse_number(what, value, 0, INFINITY);
          },
          shortest),
      on_or_off(Group::model, Setting::refine, "After convergence, make repair moves until none helps",
                KSTEP_FIELD(refine)),
      choice(Group::model, Setting::precision,
             "Of the arithmetic (auto: single, unless that would blur the fit)", KSTEP_FIELD(precision),
             kPrecisionNames),

      choice(Group::machine, Setting::backend, "Where to compute (auto: CUDA if usable, else the CPU)",
             KSTEP_FIELD(device.kind), kBackendNames),
      count(Group::machine, Setting::threads, "CPU threads (0: all); changes no result", KSTEP_FIELD(threads),
            0, 4096),
      single(Group::machine, Setting::block_size, "N", "CUDA threads per block (256); changes no result",
             KSTEP_FIELD(device.block_size), parse_block_size, [](int size) { return std::to_string(size); }),
  };
}

#undef KSTEP_FIELD

}  // namespace

const std::vector<Option>& option_table() {
  static const std::vector<Option> table = make_options();
  return table;
}

OptionValues parse_options(std::span<const std::string> words) {
  Values flags;
  for (const Option& option : option_table()) flags.push_back(option.flag);
  OptionValues values;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    const std::string flag = words[i].substr(0, equals);
    const Option& option = option_table()[parse_choice(
        "an option", flag == kSheetFlag ? flag_of(Setting::variable) : flag, flags)];
    if (equals != std::string::npos) {
      values.push_back({option.setting, words[i].substr(equals + 1)});
    } else if (option.is_switch) {
      values.push_back({option.setting, "on"});
    } else if (i + 1 < words.size()) {
      values.push_back({option.setting, words[++i]});
    } else {
      throw InputError(fmt::format("{} needs a value after it.", words[i]));
    }
  }
  FitOptions trial;
  apply_options(trial, values);
  return values;
}

void apply_options(FitOptions& options, const OptionValues& values) {
  for (const Option& option : option_table()) {
    Values given;
    for (const OptionValue& value : values) {
      if (value.setting == option.setting) given.push_back(value.text);
    }
    if (!given.empty()) option.set(options, given);
  }
}

OptionValues values_of(const FitOptions& options) {
  OptionValues values;
  for (const Option& option : option_table()) {
    for (const std::string& text : option.get(options)) values.push_back({option.setting, text});
  }
  return values;
}

std::vector<std::string> words_of(const FitOptions& options) {
  Values words{options.source.location};
  for (const Option& option : option_table()) {
    for (const std::string& text : option.get(options)) {
      words.push_back(option.flag);
      if (!option.is_switch) words.push_back(text);
    }
  }
  return words;
}

}  // namespace kstep
