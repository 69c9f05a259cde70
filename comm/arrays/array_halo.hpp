#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <halocline/comm/any_array.hpp>
#include <halocline/comm/any_grid.hpp>
#include <halocline/comm/condition.hpp>
#include <halocline/comm/exchange.hpp>
#include <halocline/comm/halo_options.hpp>
#include <halocline/comm/index_lists.hpp>

namespace halocline {

namespace detail {
class HaloPlan;
}

/// A field of a step, with any conditions at its walls. Those are read until the step has finished.
struct StepArray : AnyArray {
  const Conditions* walls = nullptr;
};

/// A Halo for arrays whose types are known only at run time, as other languages have them. It runs the same plan, and
/// needs no Kokkos: with one thread, the caller's does all the work. With other `threads`, see guest::with_kokkos.
class ArrayHalo {
 public:
  /// Collective, as is destruction.
  ArrayHalo(const AnyGrid& grid, std::span<const StepArray> like, const HaloOptions& options = {}, int threads = 1);
  ArrayHalo(const IndexLists& lists, std::span<const StepArray> like, const HaloOptions& options = {}, int threads = 1);
  ArrayHalo(ArrayHalo&&) noexcept;
  ~ArrayHalo();

  /// As Halo::start or, with a reduction, Halo::start_accumulate. The arrays' memory must last until `finish`.
  void start(std::span<const StepArray> arrays, std::optional<Reduction> reduction = std::nullopt,
             const Depth* depth = nullptr);
  void progress();
  void finish();

  [[nodiscard]] Traffic traffic() const;
  [[nodiscard]] std::vector<Connection> connections() const;

 private:
  struct Walled;
  [[gnu::noinline]] void choose(std::span<const StepArray> arrays, std::optional<Reduction> reduction,
                                const Depth* depth);
  void fill_walls(WallStage stage);

  std::unique_ptr<detail::HaloPlan> plan_;
  std::vector<Walled> walled_;   // of this step
  std::vector<StepArray> last_;  // if the last step was a plain exchange, which the next is likely to repeat
  bool in_flight_ = false;
};

}  // namespace halocline
