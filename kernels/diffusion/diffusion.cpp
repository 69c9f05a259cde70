#include <string>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/pages.hpp>
#include <halocline/kernels/diffusion.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/error.hpp>

#include "detail/sweep.hpp"
#include "detail/wavefront.hpp"

namespace halocline {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

/// A poll costs about a microsecond, so this many updates between two make it free.
constexpr Index updates_between_polls = 1 << 16;

/// Passes a worker's progress on to the caller's `poll`, if the worker is on the caller's thread.
class Poller {
 public:
  Poller(const std::function<void()>& poll, std::thread::id caller)
      : poll_(poll && std::this_thread::get_id() == caller ? &poll : nullptr) {}

  void operator()(Index updates) {
    if (poll_ == nullptr || (updates_ += updates) < updates_between_polls) return;
    updates_ = 0;
    (*poll_)();
  }

 private:
  const std::function<void()>* poll_;
  Index updates_ = 0;
};

/// Calls work(worker, poller) for each worker, each on a thread of its own.
template <class ExecutionSpace, class Work>
void dispatch(const std::string& label, const ExecutionSpace& space, int workers, const std::function<void()>& poll,
              const Work& work) {
  const auto caller = std::this_thread::get_id();
  const auto body = [&](int worker) { work(worker, Poller(poll, caller)); };
  if (workers == 1) return Kokkos::parallel_for(label, Kokkos::RangePolicy<LightestSpace>(0, 1), body);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, workers), body);
}

}  // namespace

void check_pass(const DiffusionPass& pass, int most_steps, const Point& from, const Point& to, bool same_field) {
  if (pass.steps < 1 || pass.steps > most_steps)
    throw Error(fmt::format("this pass takes 1 to {} steps, not {}", most_steps, pass.steps));
  if (same_field) throw Error("a diffusion pass cannot write the field that it reads");
  const Box read = grow(pass.box, pass.steps, pass.domain);
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (to[axis] != from[axis] || read.lo[axis] < 0 || read.hi[axis] > from[axis] ||
        pass.box.lo[axis] < read.lo[axis] || pass.box.hi[axis] > read.hi[axis]) {
      throw Error(fmt::format("along axis {}, a pass reads cells [{}, {}) of {} and writes [{}, {}) of {}", axis,
                              read.lo[axis], read.hi[axis], from[axis], pass.box.lo[axis], pass.box.hi[axis],
                              to[axis]));
    }
  }
}

template <class ExecutionSpace, int Dim>
Diffusion<ExecutionSpace, Dim>::Diffusion(const ExecutionSpace& space, double rate)
    : rate_(rate),
      scratch_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::diffusion::scratch"), space.concurrency(),
               Wavefront<Dim>::scratch_doubles) {
  prefer_huge_pages(scratch_.data(), scratch_.span() * sizeof(double));  // each thread first touches what it uses
}

template <class ExecutionSpace, int Dim>
void Diffusion<ExecutionSpace, Dim>::advance(const ExecutionSpace& space, const DiffusionPass& pass,
                                             const Field<Dim>& from, const Field<Dim>& to,
                                             const std::function<void()>& poll) const {
  static const std::string sweep_label = "halocline::diffusion::sweep";
  static const std::string tiles_label = "halocline::diffusion::tiles";
  if (pass.box.empty()) return;
  check_pass(pass, max_pass_steps(Dim), extents_of(from), extents_of(to), from.data() == to.data());

  const DiffusionPass zyx = to_zyx(Dim, pass);
  const Rows rows{.from = from.data(),
                  .to = to.data(),
                  .z_stride = static_cast<Index>(from.stride(0)),
                  .y_stride = static_cast<Index>(from.stride(1))};
  const int threads = useful_threads(pass, std::min(space.concurrency(), scratch_.extent_int(0)));
  if (pass.steps == 1) {
    const Box& box = zyx.box;
    const Index row_count = box.extent(z_axis) * box.extent(y_axis);
    const Stencil<Dim, double> stencil(rate_);
    dispatch(sweep_label, space, threads, poll, [&](int worker, Poller poller) {
      const Index first = even_cut(row_count, threads, worker);
      Index z = box.lo[z_axis] + first / box.extent(y_axis);
      Index y = box.lo[y_axis] + first % box.extent(y_axis);
      for (Index left = even_cut(row_count, threads, worker + 1) - first; left > 0; --left) {
        sweep_row(rows, zyx, stencil, z, y);
        poller(box.extent(x_axis));
        if (++y < box.hi[y_axis]) continue;
        y = box.lo[y_axis];
        ++z;
      }
    });
    return;
  }
  const Tiling tiling(Dim, zyx, threads);
  dispatch(tiles_label, space, tiling.workers(), poll, [&](int worker, Poller poller) {
    for (Index tile = tiling.first_tile(worker); tile < tiling.first_tile(worker + 1); ++tile) {
      Wavefront<Dim>(rows, zyx, tiling.tile(tile), rate_, &scratch_(worker, 0)).run(poller);
    }
  });
}

#define HALOCLINE_INSTANTIATE(Space)  \
  template class Diffusion<Space, 2>; \
  template class Diffusion<Space, 3>;
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)

}  // namespace halocline
