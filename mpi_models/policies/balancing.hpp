#pragma once

// Which chunks a rank gives to its neighbours. The ranks form a chain, and each decides alone, from its own load and
// its two neighbours'.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline {

enum class BalancePolicy : std::uint8_t {
  none,
  unordered,  ///< Any of the rank's chunks may go.
  ordered,    ///< Those at the end of its run that faces the receiver, so that each rank keeps one run, in order.
};

std::string_view name_of(BalancePolicy policy);
/// Throws InputError for an unknown name.
BalancePolicy parse_balance_policy(std::string_view name);

struct ChunkLoad {
  Index id = 0;
  double seconds = 0;      ///< Of work since the last round, with a core to itself.
  std::int64_t bytes = 0;  ///< That a move takes.
};

struct RankLoad {
  std::vector<ChunkLoad> chunks;  ///< By rising id.
  double speed = 1;               ///< The share of its core that the rank gets.
  double background_seconds = 0;  ///< Load that cannot move.
  double noise = 0;               ///< By what fraction its chunks' times stray from one round to the next.

  [[nodiscard]] double seconds() const;
};

/// What a rank knows of a neighbour.
struct NeighbourLoad {
  double seconds = 0;
  double speed = 1;
  double noise = 0;
  bool can_give = true;  ///< It has more than one chunk.
  /// What moving so many bytes there costs. Without it there is no test of the gain, and any is enough.
  std::function<double(std::int64_t bytes)> move_seconds{};

  static NeighbourLoad of(const RankLoad& load) {
    return {load.seconds(), load.speed, load.noise, load.chunks.size() > 1};
  }
};

/// The lower rank's, and the higher one's.
template <class T>
using Sides = std::array<T, 2>;

/// A rank that is above its neighbourhood's average gives chunks to those below it, for as long as that shortens the
/// longer of the two times by more than the move costs. It keeps at least one, by which it can tell its own speed.
/// Where moves have costs, two times that differ by less than twice their noise count as equal.
/// `round` varies the unordered choice.
Sides<std::vector<Index>> choose_moves(BalancePolicy policy, const RankLoad& own,
                                       const Sides<std::optional<NeighbourLoad>>& neighbours, Index round);

/// Packing, a message by the two seats' mechanism, and unpacking. Empty if the machine has no such link.
/// The machine must outlive it.
std::function<double(std::int64_t bytes)> move_cost(const Machine& machine, const Seat& a, const Seat& b);

struct ChunkMove {
  Index id = 0;
  int from = 0;
  int to = 0;
};

/// Lets every rank choose, and moves the chunks. With a machine, moves have their costs.
std::vector<ChunkMove> play_round(BalancePolicy policy, std::vector<RankLoad>& ranks, Index round,
                                  const Placement& placement, const Machine* machine = nullptr);

struct LoadSpread {
  double sigma = 0;  ///< The standard deviation of the ranks' loads, over their mean.
  double delta = 0;  ///< The same for the neighbourhoods' averages. Near sigma, whole regions are overloaded.
};

LoadSpread spread_of(std::span<const double> rank_seconds);

}  // namespace halocline
