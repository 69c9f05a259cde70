#include <cmath>

#include <halocline/base/pages.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/product/matrix.hpp>
#include <halocline/kernels/spaces.hpp>

namespace halocline::product {
namespace {

/// Calls visit(begin, end) on each thread, for its part of `count` items.
template <class ExecutionSpace, class Visit>
void in_parts(const char* label, const ExecutionSpace& space, std::size_t count, const Visit& visit) {
  const int parts = space.concurrency();
  const auto cut = [&](int part) { return even_cut(static_cast<Index>(count), parts, part); };
  Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, parts),
                       [&](int part) { visit(cut(part), cut(part + 1)); });
}

double term(double a, double b, bool magnitudes) { return magnitudes ? std::abs(a * b) : a * b; }

}  // namespace

template <class ExecutionSpace>
Lines allocate(const ExecutionSpace& space, const std::string& name, Index count, Index length) {
  const Lines lines(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::product::" + name), count, length);
  prefer_huge_pages(lines.data(), lines.size() * sizeof(double));
  in_parts("halocline::product::first_touch", space, lines.size(),
           [&](Index begin, Index end) { std::fill(lines.data() + begin, lines.data() + end, 0.0); });
  return lines;
}

template <class ExecutionSpace>
void generate(const ExecutionSpace& space, std::uint64_t seed, const Lines& lines) {
  const std::uint64_t key = scramble(seed);
  in_parts("halocline::product::generate", space, lines.size(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      lines.data()[i] = static_cast<double>(static_cast<int>(scramble(key + i) >> 48 | 1)) * 0x1p-15 - 1;
  });
}

template <class ExecutionSpace>
std::vector<double> inner_products(const ExecutionSpace& space, const Lines& lines, std::span<const double> vector,
                                   bool magnitudes) {
  std::vector<double> sums(lines.extent(0));
  in_parts("halocline::product::inner_products", space, sums.size(), [&](Index begin, Index end) {
    for (Index line = begin; line < end; ++line) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t i = 0; i < vector.size(); ++i) sum += term(lines(line, i), vector[i], magnitudes);
      sums[line] = sum;
    }
  });
  return sums;
}

template <class ExecutionSpace>
std::vector<double> weighted_sum(const ExecutionSpace& space, const Lines& lines, std::span<const double> weights,
                                 bool magnitudes) {
  std::vector<double> sums(lines.extent(1));
  in_parts("halocline::product::weighted_sum", space, sums.size(), [&](Index begin, Index end) {
    for (std::size_t line = 0; line < weights.size(); ++line) {
      for (Index i = begin; i < end; ++i) sums[i] += term(lines(line, i), weights[line], magnitudes);
    }
  });
  return sums;
}

#define HALOCLINE_INSTANTIATE(Space)                                                                      \
  template Lines allocate(const Space&, const std::string&, Index, Index);                                \
  template void generate(const Space&, std::uint64_t, const Lines&);                                      \
  template std::vector<double> inner_products(const Space&, const Lines&, std::span<const double>, bool); \
  template std::vector<double> weighted_sum(const Space&, const Lines&, std::span<const double>, bool);
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::product
