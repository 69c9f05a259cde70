#pragma once

#include <optional>
#include <vector>

#include <halocline/mpi_models/farm.hpp>

namespace halocline {

/// A farm's policy. The real master and the simulated one both only do what it says.
class Dealer {
 public:
  /// A message to a worker.
  struct Order {
    static constexpr Index dismissal = -1;

    int rank = 0;
    Index task = dismissal;
  };

  /// What each message carries besides its task or result.
  static constexpr std::int64_t label_bytes = 32;

  /// Throws InputError.
  Dealer(Index tasks, int ranks, const FarmOptions& options);

  std::vector<Order> open();
  /// For a worker whose result has come.
  std::vector<Order> collect(int rank);
  /// The master's own next task.
  std::optional<Index> take();
  [[nodiscard]] bool awaits_results() const { return outstanding_ > 0; }

 private:
  /// Some of `order_`.
  struct Pile {
    Index next = 0;
    Index end = 0;
  };
  struct Worker {
    Index held = 0;
    bool dismissed = false;
  };

  Pile& pile_of(int rank) { return piles_[piles_.size() > 1 ? rank : 0]; }
  void fill(int rank, Index most, std::vector<Order>& orders);

  std::vector<Index> order_;
  std::vector<Pile> piles_;  // one for all, or one for each rank
  std::vector<Worker> workers_;
  bool master_works_;
  Index most_held_;
  Index outstanding_ = 0;
  std::optional<Index> masters_first_;
};

}  // namespace halocline
