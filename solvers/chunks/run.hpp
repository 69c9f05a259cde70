#pragma once

#include <memory>

#include <halocline/comm/balancer.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/chunks/problem.hpp>

namespace halocline::chunks {

class Pieces;

/// The problem's chunks on a Balancer. All of it but `balancer` is collective.
class Run {
 public:
  /// The problem and the machine must outlive it.
  Run(const AnySpace& space, const Communicator& world, const Problem& problem, const Machine* machine = nullptr);
  ~Run();

  /// All iterations, with the rounds of balancing between them.
  void iterate();

  [[nodiscard]] const Balancer& balancer() const { return balancer_; }
  /// The same wherever the chunks have gone.
  [[nodiscard]] std::uint64_t checksum() const;
  /// Only this gathers anything; the balancing itself does not.
  [[nodiscard]] std::vector<Period> periods() const;

 private:
  Communicator world_;
  const Problem& problem_;
  const Machine* machine_;
  std::unique_ptr<Pieces> pieces_;
  Balancer balancer_;
  std::string log_;
};

}  // namespace halocline::chunks
