#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/dealer.hpp>

namespace halocline {
namespace {

std::vector<Index> dealing_order(Index tasks, const FarmOptions& options) {
  std::vector<Index> order(tasks);
  std::iota(order.begin(), order.end(), 0);
  if (options.policy != FarmPolicy::longest_first) return order;
  const std::vector<double>& costs = options.costs;
  if (std::ssize(costs) != tasks)
    reject("longest-first needs a cost for each of {} tasks, and has {}", tasks, costs.size());
  if (const auto bad = std::ranges::find_if(costs, [](double cost) { return std::isnan(cost); }); bad != costs.end())
    reject("the cost of task {} is not a number", bad - costs.begin());
  std::ranges::sort(order, {}, [&](Index task) { return std::pair(-costs[task], task); });
  return order;
}

}  // namespace

Dealer::Dealer(Index tasks, int ranks, const FarmOptions& options)
    : order_(dealing_order(tasks, options)),
      piles_{{0, tasks}},
      workers_(std::max(ranks, 0)),
      master_works_(options.master_works || ranks == 1),
      most_held_(master_works_ && !options.polled ? 2 : 1) {
  if (ranks < 1) reject("a farm cannot have {} ranks", ranks);
  if (options.policy != FarmPolicy::fixed) return;
  most_held_ = tasks + 1;
  const int idle = master_works_ ? 0 : 1;
  piles_.assign(idle, {});
  for (int part = 0; part < ranks - idle; ++part)
    piles_.push_back({even_cut(tasks, ranks - idle, part), even_cut(tasks, ranks - idle, part + 1)});
}

void Dealer::fill(int rank, Index most, std::vector<Order>& orders) {
  Worker& worker = workers_[rank];
  Pile& pile = pile_of(rank);
  // The last tasks of a common pile go to whoever is really free.
  const auto may_hoard = [&] { return piles_.size() > 1 || pile.end - pile.next >= std::ssize(workers_); };
  while (pile.next < pile.end && worker.held < most && (worker.held == 0 || may_hoard())) {
    orders.push_back({rank, order_[pile.next++]});
    ++worker.held;
    ++outstanding_;
  }
  if (pile.next == pile.end && !std::exchange(worker.dismissed, true)) orders.push_back({rank});
}

std::vector<Dealer::Order> Dealer::open() {
  std::vector<Order> orders;
  for (int rank = 1; rank < std::ssize(workers_); ++rank) fill(rank, 1, orders);
  masters_first_ = take();
  for (int rank = 1; rank < std::ssize(workers_); ++rank) fill(rank, most_held_, orders);
  return orders;
}

std::vector<Dealer::Order> Dealer::collect(int rank) {
  --workers_[rank].held;
  --outstanding_;
  std::vector<Order> orders;
  fill(rank, most_held_, orders);
  return orders;
}

std::optional<Index> Dealer::take() {
  if (masters_first_) return std::exchange(masters_first_, std::nullopt);
  Pile& pile = pile_of(0);
  return master_works_ && pile.next < pile.end ? std::optional(order_[pile.next++]) : std::nullopt;
}

}  // namespace halocline
