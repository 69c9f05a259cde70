#include "support/options.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/text.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::drivers {

void Options::refuse(const Spec& spec, const std::string& given, const std::string& wanted) {
  throw InputError(fmt::format("{} takes {}, not '{}'", detail::split(spec.names, ',').back(), wanted, given));
}

void Options::text(const Spec& spec, std::string& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    if (given.empty()) refuse(spec, given, spec.placeholder);
    variable = given;
  });
}

void Options::integer(const Spec& spec, std::int64_t& variable, std::int64_t least, std::int64_t most) {
  value(spec, [=, &variable](const std::string& given) {
    const auto number = detail::parse_integer(given);
    if (!number || *number < least || *number > most)
      refuse(spec, given, fmt::format("a whole number from {} to {}", least, most));
    variable = *number;
  });
}

void Options::non_negative(const Spec& spec, std::optional<double>& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    variable = detail::parse_finite(given);
    if (!variable || *variable < 0) refuse(spec, given, "a number of at least 0");
  });
}

void Options::choice(const Spec& spec, std::string& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    if (std::ranges::count(detail::split(spec.placeholder, '|'), given) == 0) refuse(spec, given, spec.placeholder);
    variable = given;
  });
}

void Options::extents(const Spec& spec, std::vector<std::int64_t>& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    const auto numbers = detail::parse_extents(given);
    if (!numbers) refuse(spec, given, "whole numbers of at least 1 in the form " + spec.placeholder);
    variable = *numbers;
  });
}

void Options::decimal_mark(std::optional<char>& variable) {
  const Spec spec{"--decimal", "point|comma", "A table's decimal mark, if its numbers do not show it"};
  value(spec, [spec, &variable](const std::string& given) {
    if (given != "point" && given != "comma") refuse(spec, given, spec.placeholder);
    variable = given == "point" ? '.' : ',';
  });
}

void refuse_if(bool wrong, const std::string& complaint) {
  if (wrong) throw InputError(complaint);
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    refuse_if(std::filesystem::equivalent(output, input, absent), output + ": this would overwrite an input");
  }
}

}  // namespace halocline::drivers
