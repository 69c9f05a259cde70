#include "workloads/options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "workloads/cli11_options.hpp"

namespace halocline::drivers {
namespace {

std::string long_name(const std::string& names) { return std::string(split_at(names, ',').back()); }

}  // namespace

Arguments arguments_for(const Given& given) {
  Arguments positional;
  Arguments named;
  for (const auto& [name, values] : given) {
    if (values.empty()) named.push_back(name);
    for (const std::string& value : values) {
      if (!name.starts_with('-')) {
        positional.push_back(value);
      } else if (value.starts_with('-')) {
        named.push_back(fmt::format("{}={}", name, value));
      } else {
        named.insert(named.end(), {name, value});
      }
    }
  }
  positional.insert(positional.end(), named.begin(), named.end());
  return positional;
}

void Options::refuse(const Spec& spec, const std::string& given, const std::string& wanted) {
  reject("{} takes {}, not '{}'", long_name(spec.names), wanted, given);
}

void Options::text(const Spec& spec, std::string& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    if (given.empty()) refuse(spec, given, spec.placeholder);
    variable = given;
  });
}

void Options::integer(const Spec& spec, std::int64_t& variable, std::int64_t least, std::int64_t most) {
  value(spec, [=, &variable](const std::string& given) {
    const auto number = parse_integer(given);
    if (!number || *number < least || *number > most)
      refuse(spec, given, fmt::format("a whole number from {} to {}", least, most));
    variable = *number;
  });
}

void Options::integer_or_auto(const Spec& spec, std::optional<std::int64_t>& variable, std::int64_t least,
                              std::int64_t most) {
  value(spec, [=, &variable](const std::string& given) {
    variable = parse_integer(given);
    if (given != "auto" && (!variable || *variable < least || *variable > most))
      refuse(spec, given, fmt::format("auto or a whole number from {} to {}", least, most));
  });
}

void Options::non_negative(const Spec& spec, std::optional<double>& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    variable = parse_finite(given);
    if (!variable || *variable < 0) refuse(spec, given, "a number of at least 0");
  });
}

void Options::duration(const Spec& spec, std::optional<double>& seconds) {
  value(spec, [spec, &seconds](const std::string& given) {
    seconds = parse_duration(given);
    if (!seconds || *seconds <= 0 || *seconds > 1e8)
      refuse(spec, given, "a time above 0, such as 90s, 20min or 1:30:00");
  });
}

void Options::choice(const Spec& spec, std::string& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    if (std::ranges::count(split_at(spec.placeholder, '|'), given) == 0) refuse(spec, given, spec.placeholder);
    variable = given;
  });
}

void Options::extents(const Spec& spec, std::vector<std::int64_t>& variable) {
  value(spec, [spec, &variable](const std::string& given) {
    const auto numbers = parse_extents(given);
    if (!numbers) refuse(spec, given, "whole numbers of at least 1 in the form " + spec.placeholder);
    variable = *numbers;
  });
}

void Options::seed(const std::string& help, std::int64_t& variable) {
  integer({"--seed", "N", help + " (default 0)"}, variable, 0, INT64_MAX);
}

void Options::transport(Transport& variable) {
  const Spec spec{"--transport", "auto|window|message", "Between ranks of a node"};
  value(spec, [spec, &variable](const std::string& given) {
    for (const Transport transport : {Transport::automatic, Transport::window, Transport::message}) {
      variable = transport;
      if (given == name_of(transport)) return;
    }
    refuse(spec, given, spec.placeholder);
  });
}

void Options::decimal_mark(std::optional<char>& variable) {
  const Spec spec{"--decimal", "point|comma", "A table's decimal mark, if its numbers do not show it"};
  value(spec, [spec, &variable](const std::string& given) {
    if (given != "point" && given != "comma") refuse(spec, given, spec.placeholder);
    variable = given == "point" ? '.' : ',';
  });
}

class RecordedOptions::Relay final : public Options {
 public:
  Relay(RecordedOptions& record, Options& options, std::string without)
      : record_(record), options_(options), without_(std::move(without)) {}

  void flag(const std::string& names, bool& value, const std::string& help) override {
    record_.flags_.emplace_back(long_name(names), &value);
    options_.flag(names, value, help);
  }

  void value(const Spec& spec, std::function<void(const std::string&)> take) override {
    if (long_name(spec.names) == without_) return;
    options_.value(spec, [&values = record_.values_, name = long_name(spec.names), take](const std::string& given) {
      take(given);
      values[name].push_back(given);
    });
  }

 private:
  RecordedOptions& record_;
  Options& options_;
  std::string without_;
};

void RecordedOptions::declare(Options& options, const std::function<void(Options&)>& add_options,
                              const std::string& without) {
  Relay relay(*this, options, without);
  add_options(relay);
}

Given RecordedOptions::given() const {
  Given all = values_;
  for (const auto& [name, set] : flags_) {
    if (*set) all[name] = {};
  }
  return all;
}

void parse_options(const std::function<void(Options&)>& add_options, const Arguments& arguments) {
  CLI::App app;
  Cli11Options options(app);
  add_options(options);
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
}

}  // namespace halocline::drivers
