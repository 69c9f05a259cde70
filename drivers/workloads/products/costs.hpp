#pragma once

// What the BLAS takes for a block of rows times a panel of columns. The unit is a multiply-add.

#include "workloads/workload.hpp"

namespace halocline::drivers::products {

struct ProductShape {
  Index rows = 0;
  Index depth = 0;
  Index columns = 0;
};

/// A product with one column, whose cost in a machine file is named `kind`.
void append_gemv(const std::string& kind, const ProductShape& shape, int threads, Program& program);
Calibration calibrate_gemv(const std::string& kind, Backend backend, const std::vector<double>& working_set_bytes);

/// A product with more, whose costs are `parent`/8, /64 and /512.
void append_gemm(const std::string& parent, const ProductShape& shape, int threads, Program& program);
Calibration calibrate_gemm(const std::string& parent, Backend backend, const std::vector<double>& working_set_bytes);
/// The same costs by a rule of thumb, from a trial of some tens of microseconds. Collective.
void try_gemm(const std::string& parent, const Communicator& world, Machine& machine);

}  // namespace halocline::drivers::products
