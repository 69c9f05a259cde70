#pragma once

#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/field.hpp>
#include <halocline/comm/grid.hpp>
#include <halocline/comm/index_map.hpp>

#include "detail/field_ref.hpp"
#include "detail/workers.hpp"

namespace halocline {

/// The same on every rank.
struct HaloOptions {
  Transport transport = Transport::automatic;  ///< For neighbours on this node; the others always get messages.
  HaloOrder order = HaloOrder::together;       ///< For a Grid.
  std::optional<Machine> machine{};            ///< The costs by which Transport::automatic chooses.
};

namespace detail {

template <int Dim, class Layout>
void halo_cells(const Grid<Dim, Layout>& grid);
void halo_cells(const IndexMap& map);

template <class Cells>
concept HaloCells = requires(const Cells& cells) { detail::halo_cells(cells); };

}  // namespace detail

/// A plan, built once and run many times, that fills the ghosts of fields on a Grid or an IndexMap with their owners'
/// values, or takes the ghosts' values back to their owners. All its fields share one transfer to each neighbour.
/// Ghosts beyond an edge that is not periodic take no part.
///
/// Making and destroying a plan is collective. It serves any Views with the shapes and scalar sizes of those that it
/// was made `like`, in that order. Large faces are packed by the threads of `space`, or else of the first View's.
class Halo {
 public:
  template <class... Fields>
  class Pending;

  template <detail::HaloCells Cells, HaloField First, HaloField Second, HaloField... More>
  Halo(const Cells& cells, const First& first, const Second& second, const More&... more)
      : Halo(cells, std::tie(first, second, more...)) {}

  template <detail::HaloCells Cells, HaloField Field>
  Halo(const Cells& cells, const Field& like, const HaloOptions& options = {}) : Halo(cells, std::tie(like), options) {}

  template <detail::HaloCells Cells, HaloField... Fields>
  Halo(const Cells& cells, const std::tuple<Fields...>& like, const HaloOptions& options = {})
      : Halo(typename detail::ViewOf<std::tuple_element_t<0, std::tuple<Fields...>>>::execution_space{}, cells, like,
             options) {}

  template <detail::ExecutionSpace Space, detail::HaloCells Cells, HaloField Field>
  Halo(const Space& space, const Cells& cells, const Field& like, const HaloOptions& options = {})
      : Halo(space, cells, std::tie(like), options) {}

  template <detail::ExecutionSpace Space, detail::HaloCells Cells, HaloField... Fields>
  Halo(const Space& space, const Cells& cells, const std::tuple<Fields...>& like, const HaloOptions& options = {}) {
    const auto fields = std::apply([](const auto&... field) { return std::array{detail::refer_to(field)...}; }, like);
    plan(cells, fields, detail::Workers::of(space), options);
  }

  Halo(Halo&&) noexcept = default;
  Halo& operator=(Halo&&) noexcept = default;

  /// Sends the cells that others need. Until the result's `finish`, do not write the fields. You may read their own
  /// cells, and with HaloOrder::together the ghosts that wrap round to this same rank.
  template <HaloField... Fields>
  [[nodiscard]] Pending<Fields...> start(const Fields&... fields) {
    begin(*plan_, std::array{detail::refer_to(fields)...}, std::nullopt);
    return Pending<Fields...>(plan_, fields...);
  }

  /// Starts and finishes.
  template <HaloField... Fields>
  void exchange(const Fields&... fields) {
    begin(*plan_, std::array{detail::refer_to(fields)...}, std::nullopt);
    complete(*plan_, fields...);
  }

  /// The reverse: sends the ghosts to their owners, which at `finish` combine them with their own values. Until then
  /// you may write own cells, but not ghosts. The order of combining depends on who owns what, and on nothing else.
  ///
  /// The ghosts keep their values, except that with HaloOrder::shifts the corners' pass through the faces'.
  template <HaloField... Fields>
  [[nodiscard]] Pending<Fields...> start_accumulate(Reduction reduction, const Fields&... fields) {
    begin(*plan_,
          std::array{
              detail::refer_to(fields, detail::combiner<typename detail::ViewOf<Fields>::value_type>(reduction))...},
          reduction);
    return Pending<Fields...>(plan_, fields...);
  }

  /// Starts and finishes.
  template <HaloField... Fields>
  void accumulate(Reduction reduction, const Fields&... fields) {
    start_accumulate(reduction, fields...).finish();
  }

  /// What this rank has sent to others so far.
  [[nodiscard]] Traffic traffic() const;
  /// This rank's transfers with others, phase by phase.
  [[nodiscard]] std::vector<Connection> connections() const;
  /// The same as lines of text.
  [[nodiscard]] std::string describe() const;

 private:
  class Plan;
  using FieldRefs = std::span<const detail::FieldRef>;

  template <int Dim, class Layout>
  void plan(const Grid<Dim, Layout>& grid, FieldRefs fields, const detail::Workers& workers,
            const HaloOptions& options) {
    plan(grid.communicator(), grid.decomposition(), grid.halo_shape(), fields, workers, options);
  }
  void plan(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
            FieldRefs fields, const detail::Workers& workers, const HaloOptions& options);
  void plan(const IndexMap& map, FieldRefs fields, const detail::Workers& workers, const HaloOptions& options);

  static void begin(Plan& plan, FieldRefs fields, std::optional<Reduction> reduction);
  static void advance(Plan& plan);
  static void end(Plan& plan);
  static bool abandon(Plan& plan);

  template <class... Fields>
  static void give_up(Plan& plan, const Fields&... fields) {
    if (!abandon(plan)) new std::tuple<Fields...>(fields...);  // never freed: MPI may yet read them
  }

  template <class... Fields>
  static void complete(Plan& plan, const Fields&... fields) {
    try {
      end(plan);
    } catch (...) {
      give_up(plan, fields...);
      throw;
    }
  }

  std::shared_ptr<Plan> plan_;
};

/// An exchange in flight. It keeps the plan and the fields' memory alive.
template <class... Fields>
class [[nodiscard]] Halo::Pending {
 public:
  Pending(Pending&&) noexcept = default;
  Pending& operator=(Pending&&) = delete;

  /// Finishes, if the caller has not, unless an exception is unwinding: then it gives up, as Exchange::abandon does.
  ~Pending() noexcept(false) {
    if (plan_ == nullptr) return;
    if (std::uncaught_exceptions() <= exceptions_) {
      finish();
    } else {
      std::apply([&](const Fields&... fields) { give_up(*plan_, fields...); }, fields_);
    }
  }

  /// Lets messages move during a long computation. Never waits.
  void progress() const {
    if (plan_ != nullptr) advance(*plan_);
  }

  /// Waits for the neighbours, and takes in their values.
  void finish() {
    if (plan_ == nullptr) throw Error("a halo exchange was finished twice, or without a start");
    std::apply([plan = std::exchange(plan_, nullptr)](const Fields&... fields) { complete(*plan, fields...); },
               fields_);
  }

 private:
  friend Halo;
  explicit Pending(std::shared_ptr<Plan> plan, const Fields&... fields) : plan_(std::move(plan)), fields_(fields...) {}

  std::shared_ptr<Plan> plan_;
  std::tuple<Fields...> fields_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace halocline
