#pragma once

#include <string>

namespace halocline::product {

/// Gives the BLAS so many threads. Left alone, it might take every core of the node on each rank.
void set_blas_threads(int threads);

/// For people: what does the arithmetic, and with OpenBLAS, for which processor its kernels are.
std::string blas_name();

}  // namespace halocline::product
