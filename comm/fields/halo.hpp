#pragma once

#include <exception>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <halocline/comm/boundary.hpp>
#include <halocline/comm/exchange.hpp>
#include <halocline/comm/field.hpp>
#include <halocline/comm/grid.hpp>
#include <halocline/comm/halo_options.hpp>
#include <halocline/comm/index_map.hpp>

#include "detail/halo_step.hpp"

namespace halocline {

namespace detail {

template <int Dim, class Layout>
void halo_cells(const Grid<Dim, Layout>& grid);
void halo_cells(const IndexMap& map);

template <class Cells>
concept HaloCells = requires(const Cells& cells) { detail::halo_cells(cells); };

}  // namespace detail

/// A plan, built once and run many times, that fills the ghosts of fields on a Grid or an IndexMap with their owners'
/// values, or takes the ghosts' values back to their owners. All fields of a step share one transfer to each neighbour.
///
/// Making and destroying a plan is collective. It is made `like` some fields, or lists of them, which are all on the
/// host or all on one device. A field with one more point than the grid along an axis is staggered along it.
///
/// The arguments of a step are, in this order:
///   - optionally, an execution space instance. The step follows the work that is queued there, and waits for no other.
///     By default it is the plan's: `space`, or else that of the first field's type.
///   - optionally, a Depth.
///   - fields, or lists of them, with the shapes, strides and scalar sizes of any of the planned ones. All ranks name
///     the same fields in the same order. Ghosts beyond a wall change only in those that come `with_boundary`.
class Halo {
 public:
  template <class... Arguments>
  class Pending;

  template <detail::HaloCells Cells, HaloFields First, HaloFields Second, HaloFields... More>
  Halo(const Cells& cells, const First& first, const Second& second, const More&... more)
      : Halo(cells, std::tie(first, second, more...)) {}

  template <detail::HaloCells Cells, HaloFields Fields>
  Halo(const Cells& cells, const Fields& like, const HaloOptions& options = {})
      : Halo(cells, std::tie(like), options) {}

  template <detail::HaloCells Cells, class... Fields>
  Halo(const Cells& cells, const std::tuple<Fields...>& like, const HaloOptions& options = {})
      : Halo(detail::SpaceFor<Fields...>{}, cells, like, options) {}

  template <detail::ExecutionSpace Space, detail::HaloCells Cells, HaloFields First, HaloFields Second,
            HaloFields... More>
  Halo(const Space& space, const Cells& cells, const First& first, const Second& second, const More&... more)
      : Halo(space, cells, std::tie(first, second, more...)) {}

  template <detail::ExecutionSpace Space, detail::HaloCells Cells, HaloFields Fields>
  Halo(const Space& space, const Cells& cells, const Fields& like, const HaloOptions& options = {})
      : Halo(space, cells, std::tie(like), options) {}

  template <detail::ExecutionSpace Space, detail::HaloCells Cells, class... Fields>
    requires(HaloFields<std::remove_cvref_t<Fields>> && ...)
  Halo(const Space& space, const Cells& cells, const std::tuple<Fields...>& like, const HaloOptions& options = {}) {
    static_assert(detail::InOnePlace<Space, Fields...>,
                  "the fields and the instance must all be the host's, or all one device's");
    static_assert(!(detail::ArgumentTraits<std::remove_cvref_t<Fields>>::bounded || ...),
                  "a plan keeps no boundary conditions: make it from the bare fields, and give those to each step");
    std::vector<detail::FieldRef> fields;
    const auto add = [&](const auto& field, int /*argument*/) { fields.push_back(detail::refer_to(field)); };
    std::apply([&](const auto&... each) { detail::for_each_field(add, each...); }, like);
    auto executor = std::make_unique<const detail::ExecutorOf<Space>>(space);
    if constexpr (std::is_base_of_v<IndexMap, Cells>) {
      plan_ = detail::SharedPlan(new detail::HaloPlan(cells.communicator(), cells.neighbours(), cells.size(), fields,
                                                      std::move(executor), options));
    } else {
      plan_ = detail::SharedPlan(new detail::HaloPlan(cells.communicator(), cells.decomposition(), cells.halo_shape(),
                                                      fields, std::move(executor), options));
    }
  }

  Halo(Halo&&) noexcept = default;
  Halo& operator=(Halo&&) noexcept = default;

  /// Sends the cells that others need. Until the result's `finish`, do not write the fields, and keep any list that you
  /// have named. You may read their own cells, the walls' ghosts that the Grid's interior reaches, and with
  /// HaloOrder::together the ghosts that wrap round to this same rank; on a device, by work on the same instance.
  template <detail::HaloArgument... Arguments>
  [[nodiscard]] Pending<detail::Kept<Arguments>...> start(Arguments&&... arguments) {
    return launch<false>(std::nullopt, std::forward<Arguments>(arguments)...);
  }

  /// Starts and finishes.
  template <detail::HaloArgument... Arguments>
  void exchange(const Arguments&... arguments) {
    run<false>(std::nullopt, detail::lend(arguments)...);
  }

  /// The reverse: sends the ghosts to their owners, which at `finish` combine them with their own values. Until then
  /// you may write own cells, but not ghosts. The order of combining depends on who owns what, and on nothing else.
  ///
  /// The ghosts keep their values, except that with HaloOrder::shifts those that are off the block along several axes
  /// pass through the faces'.
  template <detail::HaloArgument... Arguments>
  [[nodiscard]] Pending<detail::Kept<Arguments>...> start_accumulate(Reduction reduction, Arguments&&... arguments) {
    return launch<true>(reduction, std::forward<Arguments>(arguments)...);
  }

  template <detail::ExecutionSpace Space, detail::HaloArgument... Arguments>
  [[nodiscard]] auto start_accumulate(const Space& space, Reduction reduction, Arguments&&... arguments) {
    return launch<true>(reduction, space, std::forward<Arguments>(arguments)...);
  }

  /// Starts and finishes.
  template <detail::HaloArgument... Arguments>
  void accumulate(Reduction reduction, const Arguments&... arguments) {
    run<true>(reduction, detail::lend(arguments)...);
  }

  template <detail::ExecutionSpace Space, detail::HaloArgument... Arguments>
  void accumulate(const Space& space, Reduction reduction, const Arguments&... arguments) {
    accumulate(reduction, space, arguments...);
  }

  /// What this rank has sent to others so far.
  [[nodiscard]] Traffic traffic() const { return plan_->traffic(); }
  /// This rank's transfers with others, phase by phase, when all planned fields go at their whole depth.
  [[nodiscard]] std::vector<Connection> connections() const { return plan_->connections(); }
  /// The same as lines of text.
  [[nodiscard]] std::string describe() const { return halocline::describe(connections()); }

 private:
  template <bool Accumulates, class... Arguments>
  void run(std::optional<Reduction> reduction, const Arguments&... arguments) {
    detail::begin_step<Accumulates>(*plan_, reduction, arguments...);
    detail::end_step(*plan_, arguments...);
  }

  template <bool Accumulates, class... Arguments>
  Pending<detail::Kept<Arguments>...> launch(std::optional<Reduction> reduction, Arguments&&... arguments) {
    detail::begin_step<Accumulates>(*plan_, reduction, detail::lend(arguments)...);
    return Pending<detail::Kept<Arguments>...>(plan_.share(), std::forward<Arguments>(arguments)...);
  }

  detail::SharedPlan plan_;
};

/// An exchange in flight. It keeps the plan and the fields' memory alive, but not a list that it was lent.
template <class... Arguments>
class [[nodiscard]] Halo::Pending {
 public:
  Pending(Pending&&) noexcept = default;
  Pending& operator=(Pending&&) = delete;

  /// Finishes, if the caller has not, unless an exception is unwinding: then it gives up, as Exchange::abandon does.
  ~Pending() noexcept(false) {
    if (!plan_) return;
    if (std::uncaught_exceptions() <= exceptions_) {
      finish();
    } else {
      std::apply([&](const Arguments&... kept) { detail::give_up_step(*plan_, kept...); }, arguments_);
    }
  }

  /// Lets messages move during a long computation. Never waits.
  void progress() const {
    if (plan_) plan_->advance();
  }

  /// Waits for the neighbours, and takes in their values. The instance has nothing queued afterwards.
  void finish() {
    if (!plan_) throw Error("a halo exchange was finished twice, or without a start");
    const auto plan = std::move(plan_);
    std::apply([&](const Arguments&... kept) { detail::end_step(*plan, kept...); }, arguments_);
  }

 private:
  friend Halo;
  template <class... Given>
  explicit Pending(detail::SharedPlan plan, Given&&... given)
      : plan_(std::move(plan)), arguments_(std::forward<Given>(given)...) {}

  detail::SharedPlan plan_;
  std::tuple<Arguments...> arguments_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace halocline
