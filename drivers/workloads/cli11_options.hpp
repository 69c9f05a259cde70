#pragma once

#include <algorithm>

#include <CLI/CLI.hpp>

#include "workloads/options.hpp"

namespace halocline::drivers {

class Cli11Options final : public Options {
 public:
  explicit Cli11Options(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& value, const std::string& help) override {
    app_.add_flag(names, value, help);
  }

  void value(const Spec& spec, std::function<void(const std::string&)> take) override {
    const auto take_all = [take = std::move(take)](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, take);
      return true;
    };
    CLI::Option* const option = app_.add_option(spec.names, take_all, spec.help);
    option->type_name(spec.placeholder)->required(spec.required);
    if (spec.repeatable) option->expected(1, -1)->allow_extra_args();
  }

 private:
  CLI::App& app_;
};

}  // namespace halocline::drivers
