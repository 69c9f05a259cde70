#pragma once

#include <optional>

#include <halocline/mpi_models/halo_geometry.hpp>
#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {

/// How the packed messages of fields on a device leave it.
enum class DeviceBuffers : std::uint8_t {
  automatic,     ///< To MPI if it says that it takes them, and otherwise through the host.
  to_mpi,        ///< For an MPI that takes them but does not say so. One that does not will crash.
  through_host,  ///< Through pinned memory, and on a node through the window.
};

/// The same on every rank.
struct HaloOptions {
  Transport transport = Transport::automatic;  ///< For neighbours on this node; the others always get messages.
  HaloOrder order = HaloOrder::together;       ///< For a Grid.
  std::optional<Machine> machine{};            ///< The costs by which Transport::automatic chooses.
  DeviceBuffers device_buffers = DeviceBuffers::automatic;  ///< Transport::window always goes through the host.
};

/// Among the arguments of an exchange on a Grid: only so many layers of ghosts take part, where there are more.
struct Depth {
  explicit Depth(const PerAxis<Index>& along_each) : layers(along_each) {}
  Depth(Index first, Index second, Index third = 0) : layers(first, second, third) {}

  PerAxis<Index> layers;
};

}  // namespace halocline
