#pragma once

#include <functional>
#include <string>

#include <halocline/kernels/product/matrix.hpp>

namespace halocline::product {

/// c(j, i) = the inner product of rows(i) and columns(j), by Kokkos Kernels: gemv for one column, and else gemm.
///
/// Until `poll` returns true it is called now and then, between pieces of the product that cost little extra work.
template <class ExecutionSpace>
void multiply(const ExecutionSpace& space, const Lines& rows, const Lines& columns, const Lines& c,
              const std::function<bool()>& poll = {});

/// Has the BLAS start its threads and touch its buffers, as far as such a product needs them.
template <class ExecutionSpace>
void warm_up(const ExecutionSpace& space, Index rows, Index depth, Index columns);

/// Gives the BLAS so many threads. Left alone, it might take every core of the node on each rank.
void set_blas_threads(int threads);

/// For people: what does the arithmetic, and with OpenBLAS, for which processor its kernels are.
std::string blas_name();

}  // namespace halocline::product
