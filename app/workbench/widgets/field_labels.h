// What the workbench calls each setting, so that its forms and its messages use the same words.
#pragma once

#include <string>
#include <vector>

#include "engine/base/setting.h"

namespace kstep {

// The items of the fields that offer a choice, in the order of kScaleNames, kPrecisionNames and kModelNames.
inline const std::vector<std::string> kScaleTitles = {"None", "Standardise", "Min to max", "Robust"};
inline const std::vector<std::string> kPrecisionTitles = {"Automatic", "Single", "Double"};
inline const std::vector<std::string> kModelTitles = {"k-means", "k-means, then EM"};

// The label of the field that changes `setting`, or null if there is none.
const char* field_label(Setting setting);

// Words each mention in `message` as a field and its value, such as “Header: no”. A setting that has no field
// is worded as its flag.
std::string as_fields(std::string_view message);

}  // namespace kstep
