#pragma once

// What the BLAS takes for a block of rows times a panel of columns. The unit is a multiply-add.

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/products/shape.hpp>

namespace halocline::products {

/// A product with one column, whose cost in a machine file is named `kind`.
void append_gemv(const std::string& kind, const Shape& shape, int threads, Program& program);
Calibration calibrate_gemv(const std::string& kind, const AnySpace& any_space,
                           const std::vector<double>& working_set_bytes);

/// A product with more, whose costs are `parent`/8, /64 and /512.
void append_gemm(const std::string& parent, const Shape& shape, int threads, Program& program);
Calibration calibrate_gemm(const std::string& parent, const AnySpace& any_space,
                           const std::vector<double>& working_set_bytes);
/// The same costs by a rule of thumb, from a trial of some tens of microseconds. Collective.
void try_gemm(const std::string& parent, const Communicator& world, Machine& machine);

}  // namespace halocline::products
