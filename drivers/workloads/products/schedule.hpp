#pragma once

#include <halocline/mpi_models/chain.hpp>

#include "operands.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::matmul {

using products::Operands;

/// The choices that change the time but not the result.
struct Tuning {
  Index panel = 1;  ///< Columns of B.
  Transport transport = Transport::window;

  [[nodiscard]] PanelStream stream(const Operands& operands) const {
    return {operands.columns * operands.line_bytes(), panel * operands.line_bytes()};
  }
  [[nodiscard]] Chain chain(const Placement& placement) const {
    return {placement, [&](int) { return transport == Transport::window; }};
  }
};

Schedule make_schedule(const Operands& operands, const Tuning& tuning, const Placement& placement);
std::function<double(int rank)> memory_of_ranks(const Operands& operands, const Tuning& tuning,
                                                const Placement& placement);

/// Wide panels multiply faster, and narrow ones fill the pipeline sooner. This is the width that takes least in all.
Index choose_panel(const Operands& operands, const Chain& chain, const Machine& machine, const Placement& placement,
                   const PredictionOptions& options);
/// The same from a short trial of the links and the BLAS. Collective.
Index try_panel(const Operands& operands, const Chain& chain, const Communicator& world);

Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers::matmul
