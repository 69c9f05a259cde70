#pragma once

#include "communicator_state.hpp"

namespace halocline::detail {

/// Non-blocking messages in a message space of their own, counted by mechanism. Construction is collective.
class Courier {
 public:
  explicit Courier(const Communicator& communicator)
      : communicator_(communicator), comm_(communicator.state().all.duplicate()) {}

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return comm_.rank(); }
  [[nodiscard]] const mpi::Comm& comm() const { return comm_; }

  /// Nothing travels for no bytes.
  void send(mpi::ConstBytes data, int peer, int tag = 0) {
    if (data.empty()) return;
    const Placement& placement = communicator_.topology().placement;
    count(mechanism_between(placement[rank()], placement[peer], Transport::message), data.size());
    requests_.send(comm_, data, peer, tag);
  }

  void receive(mpi::Bytes data, int peer, int tag = 0) {
    if (!data.empty()) requests_.receive(comm_, data, peer, tag);
  }

  bool test() { return requests_.test(); }
  void wait() { requests_.wait(); }
  /// Lets MPI move the program's other messages too.
  void nudge() const { static_cast<void>(comm_.probe(unused_tag)); }
  /// After a failure, so that MPI writes to no buffer that has gone.
  void withdraw() {
    if (mpi::running()) requests_.cancel();
  }

  void count(Mechanism mechanism, std::size_t bytes) { traffic_[mechanism] += {.messages = 1, .bytes = bytes}; }
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  static constexpr int unused_tag = 32767;

  Communicator communicator_;
  mpi::Comm comm_;
  mpi::Requests requests_;
  Traffic traffic_;
};

}  // namespace halocline::detail
