#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <halocline/mpi_models/bindings.hpp>
#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/exact_sum.hpp>
#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline {

namespace detail {
struct CommunicatorState;
}

enum class Reduction : std::uint8_t { min, max, sum };

/// A failure that every rank of a communicator has thrown, so that one of them can report it and all can go on.
class AgreedError : public Error {
 public:
  using Error::Error;
};

/// Where a communicator's ranks run.
struct Topology {
  std::vector<Node> nodes;  ///< In the order of their first ranks.
  Placement placement;
  std::string emulated;  ///< What about this is pretended; empty on real hardware.
};

/// A group of ranks with a message space of its own. Copies are cheap and refer to the same group.
/// Everything but `rank`, `size` and `topology` is collective.
class Communicator {
 public:
  explicit Communicator(std::shared_ptr<const detail::CommunicatorState> state);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  [[nodiscard]] const Topology& topology() const;

  /// The ranks that give the same `colour`, in their present order.
  [[nodiscard]] Communicator split(int colour) const;
  /// The same ranks, as if consecutive runs of them were nodes apart. Exchanges between those use messages.
  [[nodiscard]] Communicator with_emulated_nodes(std::span<const int> ranks_per_node) const;

  void barrier() const;
  /// A slow barrier whose early ranks leave their cores idle.
  void sleeping_barrier() const;
  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;
  [[nodiscard]] std::vector<std::string> all_gather(const std::string& text) const;
  /// A sum's bits depend on the layout. Those of min and max do not: they put -0 below +0, and any NaN gives NaN.
  [[nodiscard]] double all_reduce(double value, Reduction reduction) const;
  [[nodiscard]] std::int64_t all_reduce(std::int64_t value, Reduction reduction) const;
  [[nodiscard]] std::uint64_t all_reduce(std::uint64_t value, Reduction reduction) const;
  /// The sum of all ranks' terms, rounded once: the same bits in every layout.
  [[nodiscard]] double sum(ExactSum terms) const;
  /// Replaces each of `sums` by its total over the ranks, still exact, in one reduction.
  void add_up(std::span<ExactSum> sums) const;
  /// The same for integers, modulo 2^64.
  void add_up(std::span<std::uint64_t> sums) const;
  [[nodiscard]] Traffic total(const Traffic& traffic) const;

  /// Runs `work` on each rank. If it throws on any, all throw the lowest rank's error: an InputError
  /// as such, anything else as an AgreedError.
  /// `work` must not wait for another rank after the point where that one may have failed, but for
  /// Exchange::set_channels, which then throws.
  void agree(const std::function<void()>& work) const;
  /// Runs `work` on rank 0 and gives every rank its result, or its error as `agree` does.
  std::string on_root(const std::function<std::string()>& work) const;

  [[nodiscard]] const detail::CommunicatorState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::CommunicatorState> state_;
};

/// Collective. Rank 0 reads the file, and every rank gets the machine or the InputError.
Machine read_machine(const Communicator& communicator, const std::filesystem::path& path);

}  // namespace halocline
