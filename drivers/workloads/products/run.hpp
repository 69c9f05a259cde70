#pragma once

#include <halocline/solvers/products/multiply.hpp>

#include "operands.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers {

/// Collective. Reads or generates A and B, times the product, verifies it, and writes it if it is right and wanted.
Outcome run_product(const Context& context, const Operands& operands, products::Product& product,
                    double tuning_seconds);

}  // namespace halocline::drivers
