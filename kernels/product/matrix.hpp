#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <halocline/kernels/field.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::product {

/// Vectors of one length, end to end. A is held as its rows, and B and C as their columns, so that a block of A and a
/// panel of B or C are each one run of memory.
using Lines = Field<2>;

/// Zeroed by the threads that will use it.
template <class ExecutionSpace>
Lines allocate(const ExecutionSpace& space, const std::string& name, Index count, Index length);

/// Some of the lines, which `all` goes on owning.
inline Lines some_of(const Lines& all, Index first, Index count) {
  return Lines(all.data() + first * static_cast<Index>(all.extent(1)), count, all.extent(1));
}

inline std::span<std::byte> bytes_in(const Lines& lines) {
  return std::as_writable_bytes(std::span(lines.data(), lines.size()));
}

/// Values in (-1, 1) that depend only on `seed` and their index. They are odd multiples of 2^-15, so a sum of up to
/// 2^23 of their products is exact, in whatever order it is taken.
template <class ExecutionSpace>
void generate(const ExecutionSpace& space, std::uint64_t seed, const Lines& lines);

/// By plain loops, each line's inner product with `vector`; or with `magnitudes`, that of their absolute values.
template <class ExecutionSpace>
std::vector<double> inner_products(const ExecutionSpace& space, const Lines& lines, std::span<const double> vector,
                                   bool magnitudes);

/// Likewise the sum of the lines, each times its weight.
template <class ExecutionSpace>
std::vector<double> weighted_sum(const ExecutionSpace& space, const Lines& lines, std::span<const double> weights,
                                 bool magnitudes);

}  // namespace halocline::product
