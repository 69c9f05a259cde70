#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#include <halocline/kernels/product/multiply.hpp>
#include <halocline/kernels/spaces.hpp>

namespace halocline::product {
namespace {

constexpr Index gemv_cells_between_polls = 1 << 15;
// BLAS libraries cut a product about so themselves:
constexpr Index gemm_rows_between_polls = 192;
constexpr Index gemm_depth_between_polls = 256;

/// Kokkos Kernels 3 takes the execution space from a View's type, and hands only LayoutLeft rightly to gemv.
template <class Data, class ExecutionSpace>
using Operand = Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, Kokkos::HostSpace>,
                             Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// The matrix whose columns are the lines.
template <class ExecutionSpace>
Operand<double**, ExecutionSpace> as_columns(const Lines& lines) {
  return Operand<double**, ExecutionSpace>(lines.data(), lines.extent(1), lines.extent(0));
}

/// Calls work(range) for short ranges of [0, count) while there is a need to poll, and then for the rest.
template <class Work>
void between_polls(Index count, Index piece, const std::function<bool()>& poll, const Work& work) {
  for (Index begin = 0; begin < count;) {
    const Index end = !poll || poll() ? count : std::min(begin + piece, count);
    work(std::pair(begin, end));
    begin = end;
  }
}

}  // namespace

template <class ExecutionSpace>
void multiply(const ExecutionSpace& space, const Lines& rows, const Lines& columns, const Lines& c,
              const std::function<bool()>& poll) {
  if (c.size() == 0) return;
  set_blas_threads(space.concurrency());
  const auto depth = static_cast<Index>(rows.extent(1));
  if (columns.extent(0) == 1) {
    using Vector = Operand<double*, ExecutionSpace>;
    const Index piece = divide_up(gemv_cells_between_polls, depth) * 8 * space.concurrency();
    return between_polls(static_cast<Index>(rows.extent(0)), piece, poll, [&](std::pair<Index, Index> range) {
      const Index count = range.second - range.first;
      KokkosBlas::gemv("T", 1.0, as_columns<ExecutionSpace>(some_of(rows, range.first, count)),
                       Vector(columns.data(), depth), 0.0, Vector(c.data() + range.first, count));
    });
  }
  using Range = std::pair<Index, Index>;
  const auto count = static_cast<Index>(rows.extent(0));
  const auto gemm = [&](Range of_rows, Range of_depth) {
    KokkosBlas::gemm("T", "N", 1.0, Kokkos::subview(as_columns<ExecutionSpace>(rows), of_depth, of_rows),
                     Kokkos::subview(as_columns<ExecutionSpace>(columns), of_depth, Kokkos::ALL),
                     of_depth.first == 0 ? 0.0 : 1.0,
                     Kokkos::subview(as_columns<ExecutionSpace>(c), of_rows, Kokkos::ALL));
  };
  // Whichever way gives more pieces.
  if (const Index piece = gemm_rows_between_polls * space.concurrency();
      count / piece > depth / gemm_depth_between_polls) {
    between_polls(count, piece, poll, [&](Range range) { gemm(range, {0, depth}); });
  } else {
    between_polls(depth, gemm_depth_between_polls, poll, [&](Range range) { gemm({0, count}, range); });
  }
}

template <class ExecutionSpace>
void warm_up(const ExecutionSpace& space, Index rows, Index depth, Index columns) {
  rows = std::min<Index>(rows, Index{192} * space.concurrency());
  depth = std::min<Index>(depth, 384);
  columns = std::min<Index>(columns, 8192);
  multiply(space, allocate(space, "warm_up", rows, depth), allocate(space, "warm_up", columns, depth),
           allocate(space, "warm_up", columns, rows));
}

#define HALOCLINE_INSTANTIATE(Space)                                                                            \
  template void multiply(const Space&, const Lines&, const Lines&, const Lines&, const std::function<bool()>&); \
  template void warm_up(const Space&, Index, Index, Index);
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::product
