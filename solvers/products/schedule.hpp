#pragma once

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/products/shape.hpp>

// What the products of multiply.hpp cost.

namespace halocline::products {

/// The name in a machine file of a multiply-add on a GPU, with so many columns of B at once.
std::string device_kind(Index columns);

Schedule pipelined_schedule(const Shape& shape, const Tuning& tuning, const Placement& placement);
std::function<double(int rank)> pipelined_memory(const Shape& shape, const Tuning& tuning, const Placement& placement);
Calibration calibrate_pipelined(const AnySpace& any_space, const std::vector<double>& working_set_bytes);

/// Wide panels multiply faster, and narrow ones fill the pipeline sooner. This is the width that takes least in all.
Index choose_panel(const Shape& shape, const Chain& chain, const Machine& machine, const Placement& placement,
                   const PredictionOptions& options);
/// The same from a short trial of the links and the BLAS. Collective.
Index try_panel(const Shape& shape, const Chain& chain, const Communicator& world);

Schedule master_worker_schedule(const Shape& shape, const Placement& placement);
std::function<double(int rank)> master_worker_memory(const Shape& shape, int ranks);
Calibration calibrate_master_worker(const AnySpace& any_space, const std::vector<double>& working_set_bytes);

}  // namespace halocline::products
