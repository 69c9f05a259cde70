#pragma once

#include <memory>
#include <span>
#include <string>

#include "backend.hpp"
#include "setting.hpp"

namespace halocline::stencil {

/// What a Stencil can tell of its steps so far.
class Account {
 public:
  virtual ~Account() = default;

  [[nodiscard]] virtual StencilPlan plan() const = 0;
  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual std::vector<Connection> connections() const = 0;
  /// Collective.
  [[nodiscard]] virtual std::string app_description(const Setting& setting) const = 0;
};

/// Takes the steps of one update on one kind of fields. It plans at the first call, and again if later ones differ.
/// All calls are collective.
template <class T>
class Engine : public Account {
 public:
  struct Call {
    const Form& form;
    std::span<const Argument<T>> fields;
    const Kernel<T>& kernel;
    Index steps = 1;
  };

  static std::unique_ptr<Engine> make(std::unique_ptr<const Backend<T>> backend);

  virtual void prepare(Setting& setting, const Call& call) = 0;
  virtual void advance(Setting& setting, const Call& call) = 0;
  /// Of the results of one step, which changes no field.
  virtual double reduce(Setting& setting, const Call& call, Reduction reduction) = 0;
};

extern template class Engine<float>;
extern template class Engine<double>;

}  // namespace halocline::stencil
