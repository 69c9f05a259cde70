#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "timeline.hpp"

namespace halocline::detail {

/// For each sender and receiver, the sends that wait for a receive, or the receives that wait for a send.
/// All queues are chains through one pool, because a large job has millions of them and few are in use at a time.
class Pipes {
 public:
  /// When it was posted. A receive has no price.
  using Posting = Arrival;

  explicit Pipes(std::size_t count) : queues_(count) {}

  /// Takes the oldest posting of the other kind, or else queues this one.
  std::optional<Posting> match(int pipe, const Posting& posting) {
    Queue& queue = queues_[pipe];
    if (queue.first != none && (pool_[queue.first].posting.price == nullptr) != (posting.price == nullptr)) {
      const int taken = queue.first;
      queue.first = std::exchange(pool_[taken].next, unused_);
      unused_ = taken;
      return pool_[taken].posting;
    }
    if (unused_ == none) {
      unused_ = static_cast<int>(pool_.size());
      pool_.emplace_back();
    }
    const int added = std::exchange(unused_, pool_[unused_].next);
    pool_[added] = {posting, none};
    (queue.first == none ? queue.first : pool_[queue.last].next) = added;
    queue.last = added;
    return std::nullopt;
  }

  void put_forward(double seconds) {
    for (Entry& entry : pool_) entry.posting.sent += seconds;
  }

 private:
  static constexpr int none = -1;

  struct Queue {
    int first = none;
    int last = none;
  };
  struct Entry {
    Posting posting;
    int next = none;
  };

  std::vector<Queue> queues_;
  std::vector<Entry> pool_;
  int unused_ = none;
};

}  // namespace halocline::detail
