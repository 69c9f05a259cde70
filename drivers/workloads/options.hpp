#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline::drivers {

using Arguments = std::vector<std::string>;
/// Options by their long names, with their values; a flag has none.
using Given = std::map<std::string, Arguments>;

/// Arguments that give the same again.
Arguments arguments_for(const Given& given);

/// Where a command or a workload declares its options. The variables must outlive the parsing.
/// It keeps CLI11, which is slow to compile, out of their files.
class Options {
 public:
  struct Spec {
    std::string names;  ///< Such as "-o,--output"; without a dash, a positional argument.
    std::string placeholder;
    std::string help;
    bool required = false;
    bool repeatable = false;
  };

  virtual ~Options() = default;

  virtual void flag(const std::string& names, bool& value, const std::string& help) = 0;
  /// `take` gets each value given, and throws InputError for a bad one.
  virtual void value(const Spec& spec, std::function<void(const std::string&)> take) = 0;

  void text(const Spec& spec, std::string& variable);
  void integer(const Spec& spec, std::int64_t& variable, std::int64_t least, std::int64_t most);
  /// `variable` stays empty for auto.
  void integer_or_auto(const Spec& spec, std::optional<std::int64_t>& variable, std::int64_t least, std::int64_t most);
  void non_negative(const Spec& spec, std::optional<double>& variable);
  /// Above 0, as 90s, 20min or 1:30:00.
  void duration(const Spec& spec, std::optional<double>& seconds);
  /// The spec's placeholder lists the choices, with | between.
  void choice(const Spec& spec, std::string& variable);
  /// Positive integers joined by x.
  void extents(const Spec& spec, std::vector<std::int64_t>& variable);
  /// Adds --seed. `help` says what it is for.
  void seed(const std::string& help, std::int64_t& variable);
  /// Adds --transport.
  void transport(Transport& variable);
  /// Adds --decimal, for tables.
  void decimal_mark(std::optional<char>& variable);

  [[noreturn]] static void refuse(const Spec& spec, const std::string& given, const std::string& wanted);
};

inline Options::Spec required(std::string names, std::string placeholder, std::string help) {
  return {std::move(names), std::move(placeholder), std::move(help), true};
}

/// Passes declarations on, and remembers what is given for them.
class RecordedOptions {
 public:
  /// The recorder must outlive the parsing. The option named `without` is not declared.
  void declare(Options& options, const std::function<void(Options&)>& add_options, const std::string& without = "");
  [[nodiscard]] Given given() const;

 private:
  class Relay;

  Given values_;
  std::vector<std::pair<std::string, const bool*>> flags_;
};

/// Gives `arguments` to the options that `add_options` declares. Throws InputError.
void parse_options(const std::function<void(Options&)>& add_options, const Arguments& arguments);

}  // namespace halocline::drivers
