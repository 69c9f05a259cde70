#include <algorithm>
#include <numeric>
#include <tuple>

#include <halocline/mpi_models/chain.hpp>

namespace halocline {

Chain::Chain(const Placement& placement, const std::function<bool(int node)>& shares) : station_(placement.size()) {
  std::vector<int> ranks(placement.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](int rank) {
    const Seat& seat = placement[rank];
    return std::tuple(seat.node != placement[0].node, seat.node, seat.socket != placement[0].socket, seat.socket, rank);
  });
  for (const int rank : ranks) {
    const int node = placement[rank].node;
    if (stations_.empty() || placement[stations_.back().front()].node != node || !shares(node))
      stations_.emplace_back();
    stations_.back().push_back(rank);
    station_[rank] = static_cast<int>(stations_.size()) - 1;
  }
}

int Chain::leader_beside(int rank, int side) const {
  const int other = station_[rank] + side;
  return leads(rank) && other >= 0 && other < std::ssize(stations_) ? stations_[other].front() : nobody;
}

Index Chain::held_bytes(int rank, const PanelStream& stream) const {
  if (!leads(rank)) return 0;
  return rank == 0 || stream.panels() <= slots ? stream.bytes : slots * stream.panel_bytes;
}

void append_pipeline(const Chain& chain, int rank, const PanelStream& stream,
                     const std::function<Program(Index bytes)>& work_on, Program& program) {
  if (stream.panels() == 0) return;
  const Station& station = chain.station_of(rank);
  const int upstream = chain.upstream_of(rank);
  const int downstream = chain.downstream_of(rank);
  const Index ahead = rank == 0 ? 1 : 0;
  const auto forward = [&](Index panel, Program& steps) {
    if (downstream != Chain::nobody && panel < stream.panels())
      steps.emplace_back(op::Send{downstream, stream.bytes_of(panel)});
  };
  const auto turn = [&](Index panel) {
    const Index bytes = stream.bytes_of(panel);
    Program steps;
    if (!chain.leads(rank)) steps.emplace_back(op::Receive{station.front()});
    steps.emplace_back(op::Wait{});
    forward(panel + ahead, steps);
    for (const int follower : std::span(station).subspan(chain.leads(rank) ? 1 : station.size()))
      steps.emplace_back(op::Send{.peer = follower, .bytes = bytes, .transport = Transport::window, .in_place = true});
    if (upstream != Chain::nobody && panel + 1 < stream.panels()) steps.emplace_back(op::Receive{upstream});
    std::ranges::move(work_on(bytes), std::back_inserter(steps));
    return steps;
  };
  if (upstream != Chain::nobody) program.emplace_back(op::Receive{upstream});
  if (ahead > 0) forward(0, program);
  const Index alike = std::max<Index>(stream.panels() - 2, 0);  // the last two turns may handle a shorter panel
  if (alike > 0) program.emplace_back(op::Repeat{alike, turn(0)});
  for (Index panel = alike; panel < stream.panels(); ++panel)
    std::ranges::move(turn(panel), std::back_inserter(program));
  program.emplace_back(op::Wait{});
}

}  // namespace halocline
