#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <halocline/mpi_models/placement.hpp>

#include "launch/process.hpp"

namespace halocline::drivers {

/// A way to start this program's ranks.
struct Launcher {
  enum class Kind : std::uint8_t { open_mpi, hydra, intel, pals, slurm, virtual_cluster, none };

  Kind kind = Kind::open_mpi;
  Invocation program;
  bool binds = true;  ///< Whether it gives each rank cores of its own.
  // Of a node; it deals the ranks evenly to the sockets, as `place` does:
  int sockets = 1;
  int cores = 0;  ///< 0 if unknown.

  bool spreads = false;  ///< Over the sockets, even if they are unknown or do not divide the ranks; and so do threads.
  bool smt = false;      ///< A thread takes a hardware thread, not a core.
  bool oversubscribes = true;  ///< `command` tells Open MPI to go beyond the slots that it knows of.

  /// What a user puts before a program to run it in `layout`.
  [[nodiscard]] Invocation prefix(const Layout& layout) const;
  /// What to put before this program's own arguments to run it there, whoever the user is.
  [[nodiscard]] Invocation command(const Layout& layout) const;
};

/// The nodes and cores that a job started from here may use: those of the Slurm allocation, or else of this process.
struct Allocation {
  int nodes = 1;
  int cores = 1;
  int sockets = 1;
  bool whole_nodes = true;
};

Allocation current_allocation();

/// The launcher of the MPI that this program was built with, by its usual name.
Launcher usual_launcher();

/// `like`, with another program and its flags. One that is not to be found here is known by its name.
Launcher named_launcher(const std::string& line, Launcher like);

/// Asks the program.
Launcher::Kind kind_of(const std::string& program);

}  // namespace halocline::drivers
