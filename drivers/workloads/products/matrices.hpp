#pragma once

// What comes before and after the timed part of a product. All of it is collective.

#include <halocline/kernels/product/matrix.hpp>

#include "operands.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::products {

using product::Lines;

/// One rank's part in a product.
struct Matrices {
  Lines a;              ///< Whole on rank 0, and the rank's block of rows elsewhere.
  Lines b;              ///< Whole on rank 0.
  Lines c;              ///< Some rows of each column. The ranks' rows follow each other.
  Index first_row = 0;  ///< Of `c`.
};

/// Fails on every rank if it fails on one.
Lines allocate(const Context& context, const std::string& name, Index count, Index length);

/// Reads or generates A and B, on rank 0.
void fill(const Context& context, const Operands& operands, const Matrices& matrices);

/// Verifies C, writes it if it is right and wanted, and completes the outcome.
Outcome conclude(const Context& context, const Operands& operands, const Matrices& matrices, Outcome outcome);

}  // namespace halocline::drivers::products
