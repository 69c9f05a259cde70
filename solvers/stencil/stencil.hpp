#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include <halocline/comm/grid.hpp>
#include <halocline/kernels/stencil/maths.hpp>
#include <halocline/solvers/stencil_options.hpp>

#include "detail/arguments.hpp"
#include "detail/backend_of.hpp"
#include "detail/engine.hpp"

namespace halocline {

/// To give to a Stencil in place of a field, for an equation with two time levels. The update takes both, and reads
/// `before` only at its own cell. After each step `before` has what `now` had.
template <class Now, class Before>
TimeLevels<Now, Before> with_previous(const Now& now, const Before& before) {
  return {now, before};
}

/// The conditions are those of the later time level, which alone is read at other cells.
template <class Now, class Before, class Conditions>
auto with_boundary(const TimeLevels<Now, Before>& levels, const Conditions& conditions) {
  return with_previous(with_boundary(levels.now, conditions), levels.before);
}

/// For a field that a Stencil only reads.
template <class View, class Conditions>
  requires Kokkos::is_view<View>::value && std::is_const_v<typename View::value_type>
auto with_boundary(const View& field, const Conditions& conditions) {
  return Bounded<View, std::remove_cvref_t<decltype(detail::as_boundary(conditions))>>{field,
                                                                                       detail::as_boundary(conditions)};
}

/// Takes the steps of an update that is written for one cell: with vectors, threads, tiles in time, deep halos and
/// overlap on a host, or on a device. The result has the bits of a plain loop over the same expression.
///
///     Stencil diffuse(grid, [](auto u, auto k) { return u(0) + k(0) * (u(-1) - 2 * u(0) + u(1)); });
///     diffuse.advance(steps, u, k);
///
/// The update takes each field as a function of offsets, up to the grid's halo width, and may take a stencil::Cell
/// after them. It returns the new value of the first field, or a tuple for the first few; the others are only read.
/// It computes with Lanes, may run on any thread and for more cells than there are, and must have no side effect.
///
/// Fields are Views of the grid's shape, all of float or all of double, bare or `with_boundary`. Unless a call says
/// otherwise it is collective, with the same arguments but for the Views, and bad ones throw InputError on every rank.
template <int Dim, class Update, class Space = Kokkos::DefaultHostExecutionSpace>
class Stencil {
 public:
  using Cells = std::vector<std::array<Index, Dim>>;  ///< In global indices.

  /// Does not communicate. Destroying it is collective.
  template <class Layout>
  Stencil(const Space& space, const Grid<Dim, Layout>& grid, Update update, StencilOptions options = {})
      : space_(space),
        update_(std::move(update)),
        setting_(grid.communicator(), grid.decomposition(), grid.halo_shape(), std::move(options)) {}

  template <class Layout>
  Stencil(const Grid<Dim, Layout>& grid, Update update, StencilOptions options = {})
      : Stencil(Space(), grid, std::move(update), std::move(options)) {}

  /// It follows the work that is queued on the space, and waits for the space before it returns. Afterwards the ghosts
  /// of the updated fields are stale, and those at a wall are as they were given.
  template <class... Fields>
  void advance(Index steps, const Fields&... fields) {
    step_with(steps, [&](auto& engine, const auto& call) { engine.advance(setting_, call); }, fields...);
  }

  /// What the first `advance` of about so many steps would do before them: allocating, and choosing how to take them.
  template <class... Fields>
  void prepare(Index steps, const Fields&... fields) {
    step_with(steps, [&](auto& engine, const auto& call) { engine.prepare(setting_, call); }, fields...);
  }

  /// Over all cells, of a term that is written as an update is. A sum is exact until one final rounding.
  template <class Term, class... Fields>
  [[nodiscard]] double reduce(Reduction reduction, const Term& term, const Fields&... fields) {
    double result = 0;
    const auto action = [&](auto& engine, const auto& call) { result = engine.reduce(setting_, call, reduction); };
    std::apply([&](const auto&... levels) { run<true>(term, 1, action, levels...); },
               std::tuple_cat(stencil::levels_of(fields)...));
    return result;
  }

  /// After each step, adds amplitude(source, step) to each of the cells, in the field of the update's `result`-th
  /// value. Every rank names all cells. Those near a cell call the function, and must get the same from it. Does not
  /// communicate.
  void add_sources(const Cells& cells, std::function<double(Index source, Index step)> amplitude, int result = 0) {
    const auto shared = std::make_shared<const decltype(amplitude)>(std::move(amplitude));
    Index number = 0;
    for (const stencil::Site& site : sites_of("source", cells, result))
      setting_.sources.push_back({site, shared, number++});
    ++setting_.revision;
  }

  /// After each step and its sources, notes the value at each of the cells. Does not communicate.
  void add_receivers(const Cells& cells, int result = 0) {
    for (const stencil::Site& site : sites_of("receiver", cells, result)) setting_.add_receiver(site);
  }

  /// For every rank, a row for each step since the last call and a column for each receiver.
  [[nodiscard]] Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> take_samples() {
    Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> samples(
        "halocline::stencil::samples", setting_.sampled_steps, setting_.receivers.size());
    std::ranges::copy(setting_.take_samples(), samples.data());
    return samples;
  }

  /// A description of the last `advance`, with its measured cost, for `halocline predict app` and `advise app`.
  [[nodiscard]] std::string app_description() const {
    if (last_ == nullptr) throw InputError("a stencil can describe itself only after it has taken some steps");
    return last_->app_description(setting_);
  }

  // These do not communicate.

  /// The number of the next step, as the update and the sources get it. Set it to go on from a checkpoint.
  [[nodiscard]] Index step() const { return setting_.step; }
  void set_step(Index step) { setting_.step = step; }

  /// As the last `advance` or `prepare` has chosen.
  [[nodiscard]] StencilPlan plan() const { return last_ != nullptr ? last_->plan() : StencilPlan{}; }
  /// This rank's transfers with others, in each exchange of that plan.
  [[nodiscard]] std::vector<Connection> connections() const {
    return last_ != nullptr ? last_->connections() : std::vector<Connection>{};
  }
  /// What this rank has sent to others so far.
  [[nodiscard]] Traffic traffic() const {
    Traffic traffic;
    for (const auto& [key, engine] : engines_) traffic += engine->traffic();
    return traffic;
  }

 private:
  [[nodiscard]] std::vector<stencil::Site> sites_of(const char* what, const Cells& cells, int result) const {
    std::vector<stencil::Site> sites;
    for (const auto& cell : cells) sites.push_back(setting_.site_of(what, std::ssize(sites), cell, result));
    return sites;
  }

  template <class Action, class... Fields>
  void step_with(Index steps, const Action& action, const Fields&... fields) {
    static_assert(sizeof...(Fields) > 0, "a stencil needs a field to update");
    std::apply([&](const auto&... levels) { run<false>(update_, steps, action, levels...); },
               std::tuple_cat(stencil::levels_of(fields)...));
  }

  template <bool Reduces, class Function, class Action, class First, class... Rest>
  void run(const Function& function, Index steps, const Action& action, const First& first, const Rest&... rest) {
    using T = typename First::Scalar;
    static_assert(
        (std::is_same_v<T, float> || std::is_same_v<T, double>) && (std::is_same_v<T, typename Rest::Scalar> && ...),
        "a stencil's fields must be all of float or all of double");
    static_assert(((static_cast<int>(Rest::View::rank) == Dim) && ... && (static_cast<int>(First::View::rank) == Dim)),
                  "a stencil's fields have an index for each of the grid's axes; give components as subviews");
    static_assert((in_reach<typename First::View> && ... && in_reach<typename Rest::View>),
                  "the fields must lie in the memory of the stencil's execution space; give that first: Stencil(space, "
                  "grid, update)");
    constexpr bool left = std::is_same_v<typename First::View::array_layout, Kokkos::LayoutLeft>;
    using Rule = stencil::Rule<T, Dim, left, Function, false, (Rest::previous && !Reduces)...>;
    constexpr std::array writable{First::writable, Rest::writable...};
    static_assert(
        Reduces ? Rule::results == 1 : std::count(writable.begin(), writable.begin() + Rule::changed, false) == 0,
        "a term has one value, and the fields that an update changes cannot be const");

    const Rule rule(function);
    const std::vector<stencil::Read> reads = stencil::reads_of(rule, setting_.step, steps);
    const stencil::Form form = stencil::form_of<Rule>(reads);
    setting_.check_reads(form, reads, Rule::takes_cell);
    const Box held = padded_block(setting_.decomposition, setting_.world.rank(), setting_.shape);
    const std::array arguments{stencil::argument_of<Dim, left>(space_, setting_.decomposition, held, first),
                               stencil::argument_of<Dim, left>(space_, setting_.decomposition, held, rest)...};

    // Single steps have a plan of their own, so that they can be mixed with many.
    auto& engine = engines_[{typeid(Rule), Reduces, steps == 1 && !setting_.options.depth}];
    if (!engine) engine = stencil::Engine<T>::make(std::make_unique<stencil::BackendOf<Space, T, Dim>>(space_, left));
    if (!Reduces) last_ = engine.get();
    stencil::with_kernel(space_, rule, [&](const stencil::Kernel<T>& kernel) {
      action(static_cast<stencil::Engine<T>&>(*engine),
             typename stencil::Engine<T>::Call{form, arguments, kernel, steps});
    });
  }

  template <class View>
  static constexpr bool in_reach =
      Kokkos::SpaceAccessibility<typename Space::memory_space, typename View::memory_space>::assignable;

  Space space_;
  Update update_;
  stencil::Setting setting_;
  std::map<std::tuple<std::type_index, bool, bool>, std::unique_ptr<stencil::Account>> engines_;
  const stencil::Account* last_ = nullptr;
};

}  // namespace halocline
