#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/chain.hpp>

namespace halocline {

struct Panel {
  Index offset = 0;                  ///< Of its first byte in the stream.
  std::span<const std::byte> bytes;  ///< Aligned as far as the stream's `panel_bytes` allows, up to 128.
};

/// Streams bytes from rank 0 to every rank, a panel at a time, along a Chain. Each node passes a panel on while it
/// works on it, and its ranks all read one copy, in a shared window. So the stream crosses each node's link once each
/// way.
class Pipeline {
 public:
  /// Collective, as is destruction. With Transport::message, or on a node that cannot provide the window, each rank
  /// gets its own copy from the one before. Throws InputError, on all ranks, if they give different streams.
  Pipeline(const Communicator& communicator, const PanelStream& stream, Transport transport = Transport::automatic);
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  /// Where rank 0 puts the whole stream before `run`. Empty on the other ranks.
  [[nodiscard]] std::span<std::byte> source();

  /// Collective. Calls `consume` for each panel in turn; the bytes last until it returns. If it throws, the others may
  /// wait for ever, so the Runtime then ends the job.
  void run(const std::function<void(const Panel&)>& consume);

  /// For `consume` to call now and then, until it returns true: most MPI libraries move a large message only while
  /// they are being called.
  bool progress();

  [[nodiscard]] const Chain& chain() const;
  /// What this rank has passed on so far. A panel counts once for each other rank that reads it in the window.
  [[nodiscard]] const Traffic& traffic() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
