#pragma once

// What a stencil's steps cost, and the choices that follow from that.

#include <optional>
#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/stencil/tiling.hpp>
#include <halocline/mpi_models/schedule.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/stencil_options.hpp>

namespace halocline::stencil {

/// Some steps of a stencil, without the update itself.
struct Job {
  Form form;
  Index steps = 0;
  Blocking blocking{};
  std::optional<int> depth{};  ///< Steps between exchanges; empty for auto.
  HaloOrder order = HaloOrder::together;
  Transport transport = Transport::automatic;
  bool on_device = false;
  /// The steps for which the caller's fields have ghosts; empty if they will be made to suit the depth.
  std::optional<int> held_depth{};
  /// An automatic depth may take so many times the memory of the fields and their second copies, plus 30 MB.
  double memory_allowance = 1.075;

  /// Names its costs in a machine file: KIND/K is one cell's update in a pass of K steps, and device/KIND on a GPU.
  std::string kind = "stencil";
  std::vector<int> measured_steps{1};  ///< Those K, rising from 1.

  [[nodiscard]] std::string compute_kind(int pass_steps) const { return kind + "/" + std::to_string(pass_steps); }
  [[nodiscard]] std::string device_kind() const;
};

/// The choices that change the time but not the result.
struct Tuning {
  int depth = 1;
  Transport transport = Transport::automatic;
  const Machine* machine = nullptr;  ///< By which Transport::automatic chooses.
};

/// The ghosts that fields should have for that depth, if their walls have conditions.
HaloShape field_shape(const Job& job, int depth);

/// With which a Stencil takes the job's steps as its schedule has them.
StencilOptions options_for(const Job& job, const Tuning& tuning);

/// The arrays that a pass reads or writes.
Index array_count(const Form& form, bool tiled);

Schedule make_schedule(const Job& job, const Decomposition& decomposition, const Tuning& tuning, int threads);

/// What the rank needs, at most: the fields and their second copies, with ghosts, and the exchange's buffers.
double memory_bytes(const Job& job, const Decomposition& decomposition, int rank, int depth);

/// Decides whatever the job leaves to auto, by predicted time. Does not communicate.
Tuning choose_tuning(const Job& job, const Decomposition& decomposition, const Machine& machine,
                     const Placement& placement, const PredictionOptions& options);

/// The same without measured costs of the update, which are then `slowness` times the rule of thumb's. Unless
/// `links` has those that the ranks use, they are timed for about a millisecond. Collective.
Tuning try_tuning(const Job& job, const Decomposition& decomposition, const Communicator& world,
                  const Machine* links = nullptr, double slowness = 1);

/// What a run with `tuning`, which has a machine, will report: the window if any two ranks use it.
Transport predict_transport(const Job& job, const Decomposition& decomposition, const Tuning& tuning,
                            const Placement& placement);

/// The steps of a pass in tiles that the rule of thumb finds best for a block of that size, up to `most`. One means
/// that none is.
int best_tiled_steps(const Form& form, const Box& block, Index most, double tile_bytes, int threads);

/// For a thread of this node, whose cores share its last-level cache. `machine` stands for it if it knows that.
double cache_bytes_per_core(const Machine* machine = nullptr);
/// What a tile may take of that without a trial.
double safe_tile_bytes(double cache_bytes_per_core);

}  // namespace halocline::stencil
