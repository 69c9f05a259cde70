#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace halocline::drivers {

/// Where a command or a workload declares its options. The variables must outlive the parsing.
/// It keeps CLI11, which is slow to compile, in one file.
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
  void non_negative(const Spec& spec, std::optional<double>& variable);
  /// The spec's placeholder lists the choices, with | between.
  void choice(const Spec& spec, std::string& variable);
  /// Positive integers joined by x.
  void extents(const Spec& spec, std::vector<std::int64_t>& variable);
  /// Adds --decimal, for tables.
  void decimal_mark(std::optional<char>& variable);

  [[noreturn]] static void refuse(const Spec& spec, const std::string& given, const std::string& wanted);
};

// For options that are each right, and wrong together. They throw InputError.
void refuse_if(bool wrong, const std::string& complaint);
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace halocline::drivers
