#pragma once

// The way of a stream of panels from rank 0 to every rank. The real pipeline and its schedule both follow it.

#include <functional>
#include <vector>

#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

/// Bytes, cut into panels of one size and perhaps a shorter last one.
struct PanelStream {
  Index bytes = 0;
  Index panel_bytes = 1;

  [[nodiscard]] Index panels() const { return divide_up(bytes, panel_bytes); }
  [[nodiscard]] Index bytes_of(Index panel) const { return std::min(panel_bytes, bytes - panel * panel_bytes); }
};

/// Ranks that read one copy of each panel. The first receives it, and sends it on to the next station.
using Station = std::vector<int>;

/// Stations in a row, from rank 0's. It visits each node once, whatever the order of the ranks.
class Chain {
 public:
  static constexpr int nobody = -1;
  /// How many panels a station other than the first holds at a time.
  static constexpr int slots = 3;

  /// A node for which `shares` holds is one station. On any other, each rank is.
  Chain(const Placement& placement, const std::function<bool(int node)>& shares);

  [[nodiscard]] const std::vector<Station>& stations() const { return stations_; }
  [[nodiscard]] const Station& station_of(int rank) const { return stations_[station_[rank]]; }
  [[nodiscard]] bool leads(int rank) const { return station_of(rank).front() == rank; }
  // The neighbouring stations' first ranks, for a rank that leads; or else `nobody`.
  [[nodiscard]] int upstream_of(int rank) const { return leader_beside(rank, -1); }
  [[nodiscard]] int downstream_of(int rank) const { return leader_beside(rank, +1); }

  /// The memory in which the rank keeps panels for its station.
  [[nodiscard]] Index held_bytes(int rank, const PanelStream& stream) const;

 private:
  [[nodiscard]] int leader_beside(int rank, int side) const;

  std::vector<Station> stations_;
  std::vector<int> station_;  // by rank
};

/// Appends what running the pipeline does on `rank`. `work_on` gives its work on a panel of some bytes.
void append_pipeline(const Chain& chain, int rank, const PanelStream& stream,
                     const std::function<Program(Index bytes)>& work_on, Program& program);

}  // namespace halocline
