#pragma once

#include <exception>
#include <memory>
#include <utility>

#include <halocline/comm/detail/field_ref.hpp>
#include <halocline/comm/grid.hpp>

namespace halocline {

struct HaloOptions {
  Transport transport = Transport::window;  ///< For neighbours on this node; the others always get messages.
  HaloOrder order = HaloOrder::together;
};

/// A plan, built once and run many times, that fills the ghost cells of a grid's fields with their owners' values.
/// Ghosts beyond an edge that is not periodic are left as they are.
class Halo {
 public:
  template <class View>
  class Pending;

  /// Collective, as is destruction. The plan serves every View with the shape and the scalar size of `like`.
  /// Large faces are packed by the threads of `like`'s execution space.
  template <int Dim, detail::HaloField<Dim> View>
  Halo(const Grid<Dim>& grid, const View& like, const HaloOptions& options = {})
      : Halo(typename View::execution_space{}, grid, like, options) {}

  template <class ExecutionSpace, int Dim, detail::HaloField<Dim> View>
  Halo(const ExecutionSpace& space, const Grid<Dim>& grid, const View& like, const HaloOptions& options = {})
      : Halo(grid.communicator(), grid.decomposition(), grid.halo_shape(), detail::layout_of(like),
             detail::Workers::of(space), options) {}

  Halo(Halo&&) noexcept;
  Halo& operator=(Halo&&) noexcept;
  ~Halo();

  /// Sends the field's faces. Until the result's `finish`, do not write the field; you may read its own cells, and with
  /// HaloOrder::together the ghosts that wrap round to this same rank.
  template <detail::HaloField View>
  [[nodiscard]] Pending<View> start(const View& field) {
    begin(*plan_, reinterpret_cast<std::byte*>(field.data()), detail::layout_of(field));
    return Pending<View>(*plan_, field);
  }

  /// Starts and finishes.
  template <detail::HaloField View>
  void exchange(const View& field) {
    begin(*plan_, reinterpret_cast<std::byte*>(field.data()), detail::layout_of(field));
    end(*plan_);
  }

  /// What this rank has sent to others so far.
  [[nodiscard]] Traffic traffic() const;

 private:
  class Plan;

  Halo(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
       const detail::FieldLayout& layout, const detail::Workers& workers, const HaloOptions& options);
  static void begin(Plan& plan, std::byte* data, const detail::FieldLayout& layout);
  static void advance(Plan& plan);
  static void end(Plan& plan);

  std::unique_ptr<Plan> plan_;
};

/// An exchange in flight. It keeps the field's memory alive, and must not outlive its Halo.
template <class View>
class [[nodiscard]] Halo::Pending {
 public:
  Pending(Pending&& other) noexcept
      : plan_(std::exchange(other.plan_, nullptr)), field_(std::move(other.field_)), exceptions_(other.exceptions_) {}
  Pending& operator=(Pending&&) = delete;

  /// Finishes, if the caller has not, unless an exception is unwinding.
  ~Pending() noexcept(false) {
    if (plan_ != nullptr && std::uncaught_exceptions() <= exceptions_) finish();
  }

  /// Lets messages move during a long computation. Never waits.
  void progress() const {
    if (plan_ != nullptr) advance(*plan_);
  }

  /// Waits for the neighbours, and fills the ghosts.
  void finish() {
    if (plan_ == nullptr) throw Error("a halo exchange was finished twice");
    end(*std::exchange(plan_, nullptr));
  }

 private:
  friend Halo;
  Pending(Plan& plan, View field) : plan_(&plan), field_(std::move(field)) {}

  Plan* plan_;
  View field_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace halocline
