#include "process_grid.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

namespace halocline::trace {
namespace {

/// Of a misfit, which runs from 0 to about 2.
constexpr double notable_misfit = 0.05;
/// If all traffic passes the neighbours by. It decides between grids that fit alike.
constexpr double far_misfit = 0.01;

Axes axes_of(int dimensions) { return (1U << dimensions) - 1; }

Decomposition grid_of(const Point& blocks, int dimensions, Axes periodic) {
  return {std::span(blocks).first(dimensions),
          static_cast<int>(blocks_along(axes_of(dimensions), blocks)),
          {has_axis(periodic, 0), has_axis(periodic, 1), has_axis(periodic, 2)},
          {blocks[0], blocks[1], blocks[2]}};
}

/// How badly grids explain one recording.
class GridJudge {
 public:
  explicit GridJudge(const Recording& recording) : recording_(recording), uses_(recording.groups.size()) {
    double all_bytes = 1;
    for (const Message& message : recording.messages) all_bytes += static_cast<double>(message.bytes);
    const auto count = static_cast<double>(recording.messages.size());
    std::map<std::pair<int, int>, double> shares;
    for (const Message& message : recording.messages) {
      shares[std::minmax(message.from.rank, message.to.rank)] +=
          (1 / count + static_cast<double>(message.bytes) / all_bytes) / 2;
      ++uses_[message.group];
    }
    pairs_.assign(shares.begin(), shares.end());
    for (const Meeting& meeting : recording.meetings) uses_[meeting.group] += static_cast<double>(meeting.sides.size());
    for (std::size_t group = 0; group < uses_.size(); ++group) {
      if (std::ssize(recording.groups[group]) == ranks()) uses_[group] = 0;
      all_uses_ += uses_[group];
    }
  }

  [[nodiscard]] int ranks() const { return recording_.ranks(); }

  double misfit(const Point& blocks, Axes periodic) {
    for (int axis = 0; axis < max_dimensions; ++axis) {
      if (blocks[axis] < 3) periodic &= ~(1U << axis);
    }
    const auto [entry, fresh] = known_.try_emplace({blocks, periodic});
    if (fresh) {
      const Decomposition grid = grid_of(blocks, max_dimensions, periodic);
      entry->second = misfit_of_pairs(grid) + misfit_of_groups(grid);
    }
    return entry->second;
  }

  /// Whatever the rule.
  Point best_blocks(int dimensions, Axes periodic) {
    std::pair<double, Point> best{HUGE_VAL, {}};
    for (Index first = 1; first <= ranks(); ++first) {
      for (Index second = 1; ranks() % first == 0 && second <= ranks() / first; ++second) {
        const Point blocks{first, second, ranks() / first / second};
        if (blocks_along(axes_of(dimensions), blocks) == ranks())
          best = std::min(best, {misfit(blocks, periodic), blocks});
      }
    }
    return best.second;
  }

 private:
  /// On the right grid, all neighbours across the same axes have about the same traffic, and so have all other pairs
  /// that differ along the same axes.
  [[nodiscard]] double misfit_of_pairs(const Decomposition& grid) const {
    const auto class_of = [&](const std::pair<int, int>& pair) {
      const Relation relation = relation_of(grid, pair.first, pair.second);
      return relation.axes + (relation.near ? 0 : axes_end);
    };
    std::array<double, 2 * std::size_t{axes_end}> pairs{};
    for (Axes axes = 1; axes < axes_end; ++axes) {
      double all = ranks() / 2.0;
      for (int axis = 0; axis < max_dimensions; ++axis)
        all *= has_axis(axes, axis) ? static_cast<double>(grid.blocks()[axis] - 1) : 1;
      pairs[axes] = links_across(axes, grid) / 2;
      pairs[axes + axes_end] = all - pairs[axes];
    }
    decltype(pairs) sums{};
    for (const auto& [pair, share] : pairs_) sums[class_of(pair)] += share;
    double misfit = far_misfit * std::reduce(sums.begin() + axes_end, sums.end());
    for (const auto& [pair, share] : pairs_) {
      const double mean = sums[class_of(pair)] / pairs[class_of(pair)];
      misfit += std::abs(share - mean) - mean + share;  // pairs without traffic each miss by the mean
    }
    // A ring of four looks like a square that has traffic across its diagonals, and none along one axis.
    for (Axes axes = 1; axes < axes_end; ++axes) {
      double excess = 0;
      for (int axis = 0; sums[axes] > 0 && axis < max_dimensions; ++axis) {
        const Axes face = 1U << axis;
        if (has_axis(axes, axis)) excess = std::max(excess, sums[axes] - sums[face] * pairs[axes] / pairs[face]);
      }
      misfit += excess;
    }
    return misfit;
  }

  /// And its communicators are its lines and planes.
  [[nodiscard]] double misfit_of_groups(const Decomposition& grid) const {
    double misfit = 0;
    for (std::size_t group = 0; group < uses_.size(); ++group) {
      if (uses_[group] > 0 && axes_filled(grid, recording_.groups[group]) == 0) misfit += uses_[group] / all_uses_;
    }
    return misfit / 2;
  }

  const Recording& recording_;
  std::vector<std::pair<std::pair<int, int>, double>> pairs_;  // and their shares of the traffic
  std::vector<double> uses_;                                   // of each group but the whole job
  double all_uses_ = 0;
  std::map<std::pair<Point, Axes>, double> known_;
};

struct Candidate {
  std::vector<double> shape;
  bool first_has_most = true;
  Axes periodic = 0;

  [[nodiscard]] int dimensions() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] Point blocks(int ranks) const { return blocks_for(shape, ranks, first_has_most); }

  /// Of candidates that fit alike, the plainest wins.
  [[nodiscard]] double oddness() const {
    double sum = 0.01 * dimensions() + (periodic == 0 ? 0 : periodic == axes_of(dimensions()) ? 0.001 : 0.002);
    for (const double proportion : shape) sum += 0.01 * std::log2(proportion);
    return sum;
  }
};

std::vector<Candidate> grid_candidates() {
  constexpr std::array proportions{1.0, 1.5, 2.0, 3.0, 4.0, 8.0, 16.0};
  constexpr Index choices = proportions.size();
  std::vector<Candidate> candidates;
  for (Index dimensions = 1, shapes = choices; dimensions <= max_dimensions; ++dimensions, shapes *= choices) {
    for (Index number = 0; number < shapes; ++number) {
      std::vector<double> shape;
      for (Index rest = number; std::ssize(shape) < dimensions; rest /= choices)
        shape.push_back(proportions[rest % choices]);
      for (Axes periodic = 0; std::ranges::min(shape) == 1 && periodic < 1U << dimensions; ++periodic) {
        for (const bool first : {true, false}) candidates.push_back({shape, first, periodic});
      }
    }
  }
  return candidates;
}

/// The fewest ranks that are as `wanted`, and have not been recorded; 0 if none are.
int telling_ranks(std::span<const GridJudge> judges, const auto& wanted) {
  constexpr int most = 4096;
  for (int ranks = 4; ranks <= most; ++ranks) {
    if (std::ranges::count(judges, ranks, &GridJudge::ranks) == 0 && wanted(ranks)) return ranks;
  }
  return 0;
}

void add_open_questions(const Candidate& best, std::span<const GridJudge> judges, GridRule& rule) {
  Axes narrow = axes_of(best.dimensions());
  Candidate mirrored = best;
  mirrored.first_has_most = !best.first_has_most;
  bool order_is_open = best.dimensions() > 1;
  for (const Decomposition& grid : rule.grids) {
    order_is_open &= mirrored.blocks(grid.ranks()) == best.blocks(grid.ranks());
    for (int axis = 0; axis < max_dimensions; ++axis) {
      if (grid.blocks()[axis] > 2) narrow &= ~(1U << axis);
    }
  }
  if (narrow != 0) {
    rule.doubts.push_back(fmt::format(
        "no recorded grid is over 2 wide along {}, so left and right are one rank, and it may be periodic or not",
        name_of_axes(narrow)));
  }
  if (order_is_open) rule.doubts.emplace_back("the recorded grids do not show which axis gets the most blocks");
  if (rule.doubts.empty()) return;
  rule.record_next = telling_ranks(judges, [&](int ranks) {
    const Point blocks = best.blocks(ranks);
    for (int axis = 0; axis < best.dimensions(); ++axis) {
      if (blocks[axis] < (has_axis(narrow, axis) ? 3 : 2)) return false;
    }
    return !order_is_open || blocks != mirrored.blocks(ranks);
  });
}

}  // namespace

Relation relation_of(const Decomposition& grid, int a, int b) {
  const Point from = grid.position_of(a);
  const Point to = grid.position_of(b);
  Relation relation;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    const Index apart = std::abs(from[axis] - to[axis]);
    if (apart > 0) relation.axes |= 1U << axis;
    relation.near &= apart <= 1 || (grid.periodic(axis) && apart == grid.blocks()[axis] - 1);
  }
  return relation;
}

double links_across(Axes axes, const Decomposition& grid) {
  Index links = 1;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    const Index blocks = grid.blocks()[axis];
    links *= !has_axis(axes, axis) ? blocks : 2 * (grid.periodic(axis) && blocks > 1 ? blocks : blocks - 1);
  }
  return static_cast<double>(links);
}

Axes axes_filled(const Decomposition& grid, std::span<const int> ranks) {
  Axes axes = 0;
  for (const int rank : ranks) axes |= relation_of(grid, ranks[0], rank).axes;
  return blocks_along(axes, grid.blocks()) == std::ssize(ranks) ? axes : 0;
}

GridRule find_grid(std::span<const Recording* const> recordings) {
  std::vector<GridJudge> judges;
  for (const Recording* recording : recordings) judges.emplace_back(*recording);
  const auto misfit = [&](const Candidate& candidate) {
    double sum = 0;
    double ranks = 0;
    for (GridJudge& judge : judges) {
      sum += judge.ranks() * judge.misfit(candidate.blocks(judge.ranks()), candidate.periodic);
      ranks += judge.ranks();
    }
    return sum / ranks + candidate.oddness();
  };
  std::pair<double, Candidate> best{HUGE_VAL, {}};
  for (const Candidate& candidate : grid_candidates()) {
    if (const double own = misfit(candidate); own < best.first) best = {own, candidate};
  }
  const Candidate& chosen = best.second;

  GridRule rule{chosen.shape, chosen.first_has_most};
  for (int axis = 0; axis < chosen.dimensions(); ++axis) rule.periodic[axis] = has_axis(chosen.periodic, axis);
  for (GridJudge& judge : judges) {
    const Point ruled = chosen.blocks(judge.ranks());
    const Point own = judge.best_blocks(chosen.dimensions(), chosen.periodic);
    const bool departs = judge.misfit(own, chosen.periodic) < judge.misfit(ruled, chosen.periodic) / 2 - notable_misfit;
    rule.grids.push_back(grid_of(departs ? own : ruled, chosen.dimensions(), chosen.periodic));
    rule.holds &= !departs;
  }
  add_open_questions(chosen, judges, rule);
  return rule;
}

}  // namespace halocline::trace
