// NetCDF's conventions for attributes.
#include "engine/formats/binary/netcdf_attributes.h"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

class Attributes {
 public:
  Attributes(int group, int variable, std::vector<std::string>& notes)
      : group_(group), variable_(variable), notes_(notes) {}

  // NC_NAT if the attribute is absent.
  nc_type type(const char* name) const {
    nc_type code = NC_NAT;
    return nc_inq_atttype(group_, variable_, name, &code) == NC_NOERR ? code : NC_NAT;
  }

  // Of an attribute of characters or of strings. Empty for any other.
  std::string text(const char* name) const {
    std::string text;
    if (type(name) == NC_CHAR) {
      text.resize(length(name));
      if (nc_get_att_text(group_, variable_, name, text.data()) != NC_NOERR) return "";
      text.resize(std::strlen(text.c_str()));
    } else if (type(name) == NC_STRING) {
      std::vector<char*> strings(length(name));
      if (nc_get_att_string(group_, variable_, name, strings.data()) != NC_NOERR) return "";
      for (const char* string : strings) text.append(string == nullptr ? "" : string).append(" ");
      nc_free_string(strings.size(), strings.data());
    }
    return as_utf8(trim(text));
  }

  // Empty if the attribute is absent. Some programs write numbers as text, which is read too.
  std::vector<double> numbers(const char* name) const {
    if (type(name) == NC_CHAR || type(name) == NC_STRING) return parse_numbers(name);
    std::vector<double> values(length(name));
    if (values.empty() || nc_get_att_double(group_, variable_, name, values.data()) != NC_NOERR) return {};
    return values;
  }

 private:
  size_t length(const char* name) const {
    size_t count = 0;
    return nc_inq_attlen(group_, variable_, name, &count) == NC_NOERR ? count : 0;
  }

  std::vector<double> parse_numbers(const char* name) const {
    std::string words = lower_case(text(name));
    std::ranges::replace(words, ',', ' ');
    std::vector<double> values;
    for (std::string& word : split(words, ' ')) {
      if (word.ends_with('f')) word.pop_back();  // as ncdump prints a float
      if (word.empty() || word == "nan") continue;
      const std::optional<double> value = to_number(word);
      if (!value) {
        notes_.push_back(
            fmt::format("Ignored the attribute {}, because {} is not a number.", name, quote(text(name))));
        return {};
      }
      values.push_back(*value);
    }
    return values;
  }

  int group_;
  int variable_;
  std::vector<std::string>& notes_;
};

// Applies a least or a greatest valid value that is given in unpacked units to stored integers.
void bound_unpacked(double bound, bool is_least, Packing& packing) {
  constexpr double kSlack = 0.01;  // of a step; a float32 scale is not exact
  const double stored = (bound - packing.offset) / packing.scale;
  if (is_least == (packing.scale > 0)) {
    packing.least = stored - kSlack;
  } else {
    packing.most = stored + kSlack;
  }
}

}  // namespace

Field describe_values(int group, int variable, const NetcdfNumberType& number,
                      std::vector<std::string>& notes) {
  const Attributes attributes(group, variable, notes);
  Field field{.type = number.type};
  // Classic files have no unsigned types, and say so in an attribute.
  const bool made_unsigned = field.type.kind == ValueType::signed_integer &&
                             lower_case(attributes.text("_Unsigned")).starts_with("true");
  if (made_unsigned) field.type.kind = ValueType::unsigned_integer;
  const auto stored = [&](double value) -> double {
    if (made_unsigned && value < 0) return value + std::ldexp(1.0, 8 * static_cast<int>(field.type.size));
    return number.code == NC_FLOAT ? static_cast<float>(value) : value;
  };
  Packing& packing = field.packing;
  for (const double value : attributes.numbers("_FillValue")) packing.fills.push_back(stored(value));
  if (packing.fills.empty() && number.default_fill) packing.fills.push_back(stored(*number.default_fill));
  for (const double value : attributes.numbers("missing_value")) packing.fills.push_back(stored(value));
  for (const double value : attributes.numbers("scale_factor")) packing.scale = value;
  for (const double value : attributes.numbers("add_offset")) packing.offset = value;
  const nc_type unpacked =
      attributes.type(attributes.type("scale_factor") != NC_NAT ? "scale_factor" : "add_offset");
  packing.is_float32 = unpacked == NC_FLOAT;

  // A bound is in stored units, unless the values are packed integers and the bound is a floating-point
  // number.
  const auto bound = [&](const char* name, double value, bool is_least) {
    const bool is_floating = attributes.type(name) == NC_FLOAT || attributes.type(name) == NC_DOUBLE;
    if (is_floating && unpacked != NC_NAT && field.type.kind != ValueType::floating && packing.scale != 0) {
      bound_unpacked(value, is_least, packing);
    } else {
      (is_least ? packing.least : packing.most) = stored(value);
    }
  };
  for (const double value : attributes.numbers("valid_min")) bound("valid_min", value, true);
  for (const double value : attributes.numbers("valid_max")) bound("valid_max", value, false);
  if (const std::vector<double> range = attributes.numbers("valid_range"); range.size() == 2) {
    bound("valid_range", range[0], true);
    bound("valid_range", range[1], false);
  }
  return field;
}

}  // namespace kstep::formats
