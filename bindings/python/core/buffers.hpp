#pragma once

#include <halocline/comm/array_halo.hpp>

#include "module.hpp"

namespace halocline::python {

/// An array with what is said of it, as `components_first` and `with_boundary` make it.
struct Field {
  nb::object array;
  bool components_first = false;
  std::optional<Conditions> walls{};
};

/// The memory of some arrays, which is never copied. It stays in place until `clear`. Use it with the interpreter
/// locked.
class Buffers {
 public:
  enum class Access : std::uint8_t { read, write };

  /// `field` is a NumPy array or a Field. Throws InputError.
  void add(nb::handle field, Access access);
  /// The same for each, and for the items of those that are lists or tuples.
  void add_all(const nb::tuple& fields, Access access);
  void clear() { held_.clear(); }

  [[nodiscard]] std::span<const StepArray> arrays() const { return {arrays_.data(), held_.size()}; }

 private:
  std::vector<nb::object> held_;
  std::vector<StepArray> arrays_;  // which only grows
};

}  // namespace halocline::python
