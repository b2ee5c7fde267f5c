// What the workbench calls each setting.
#include "app/workbench/widgets/field_labels.h"

#include <algorithm>

#include "app/scene/caption.h"
#include "engine/data/fit_view.h"
#include "engine/raster/device.h"

namespace kstep {
namespace {

// A value as its field shows it: "Diagonal" for "diag".
std::string item_title(Setting setting, std::string_view value) {
  const auto among = [&](const std::vector<std::string>& names, const std::vector<std::string>& titles) {
    const auto name = std::ranges::find(names, value);
    return name == names.end() ? std::string(value) : titles.at(static_cast<size_t>(name - names.begin()));
  };
  switch (setting) {
    case Setting::scale: return among(kScaleNames, kScaleTitles);
    case Setting::model: return among(kModelNames, kModelTitles);
    case Setting::covariance: return among(kCovarianceNames, kCovarianceTitles);
    case Setting::precision: return among(kPrecisionNames, kPrecisionTitles);
    default: return std::string(value);
  }
}

}  // namespace

const char* field_label(Setting setting) {
  switch (setting) {
    case Setting::columns:
    case Setting::exclude: return "Columns";
    case Setting::truth: return "Truth";
    case Setting::where: return "Where";
    case Setting::transform: return "Transform";
    case Setting::scale: return "Scale";
    case Setting::unit_rows: return "Unit rows";
    case Setting::missing: return "Missing";
    case Setting::variable: return "Sheet or array";
    case Setting::delimiter: return "Delimiter";
    case Setting::decimal: return "Decimal";
    case Setting::header: return "Header";
    case Setting::k: return "Clusters";
    case Setting::model: return "Model";
    case Setting::covariance: return "Covariance";
    case Setting::init: return "Start";
    case Setting::seed: return "Seed";
    case Setting::restarts: return "Restarts";
    case Setting::max_iter:
    case Setting::kmeans_iter: return "Iterations";
    case Setting::circles: return "Starts from";
    case Setting::stop: return "Stop rule";
    case Setting::empty: return "If empty";
    case Setting::reg: return "Regularise";
    case Setting::refine: return "Refine";
    case Setting::precision: return "Precision";
    case Setting::backend:
    case Setting::threads:
    case Setting::block_size:
    case Setting::data: break;
  }
  return nullptr;
}

std::string as_fields(std::string_view message) {
  return word_mentions(message, [](Setting setting, std::string_view value) {
    const char* label = field_label(setting);
    if (label == nullptr) return as_flags(mention(setting, value));
    // The field lists the columns to fit, so the name of one to leave out would read as its opposite.
    // That for transforms offers a choice, and takes no text.
    const bool shows_value = !value.empty() && setting != Setting::exclude && setting != Setting::transform;
    return "“" + std::string(label) + (shows_value ? ": " + item_title(setting, value) : "") + "”";
  });
}

}  // namespace kstep
