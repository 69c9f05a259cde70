#include <exception>
#include <mutex>
#include <string>
#include <thread>

#include <halocline/kernels/stencil/host_passes.hpp>
#include <halocline/kernels/stencil/tiling.hpp>

#include "detail/wavefront.hpp"

namespace halocline::stencil {
namespace {

/// A poll costs about a microsecond, so this many updates between two make it free.
constexpr Index updates_between_polls = 1 << 16;

/// A sweep takes so many rows through all planes that those within its reach fit this, a second-level cache.
constexpr Index sweep_cache_bytes = 400'000;

/// A thread's share of the fields comes from memory, if it is larger than this.
constexpr Index streaming_bytes = 24'000'000;

/// Passes a worker's progress on to the caller's `poll`, if the worker is on the caller's thread.
class Poller {
 public:
  Poller(const Poll& poll, std::thread::id caller)
      : poll_(poll && std::this_thread::get_id() == caller ? &poll : nullptr) {}

  void operator()(Index updates) {
    if (poll_ == nullptr || (updates_ += updates) < updates_between_polls) return;
    updates_ = 0;
    (*poll_)();
  }

 private:
  const Poll* poll_;
  Index updates_ = 0;
};

/// Calls work(worker, poller) for each worker, each on a thread of its own. Throws what any of them threw.
template <class Work>
void dispatch(const std::string& label, const AnySpace& any_space, int workers, const Poll& poll, const Work& work) {
  const auto caller = std::this_thread::get_id();
  std::mutex mutex;
  std::exception_ptr failure;
  const auto body = [&](int worker) {
    try {
      Poller poller(poll, caller);
      work(worker, poller);
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  };
  with_space(workers == 1 ? AnySpace(LightestSpace()) : any_space, [&]<class Space>(const Space& space) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space, 0, workers), body);
  });
  if (failure) std::rethrow_exception(failure);
}

int threads_of(const AnySpace& any_space) {
  return with_space(any_space, [](const auto& space) { return space.concurrency(); });
}

/// An even share of the box, cut across its slowest axis that is long enough.
Box share_of(const Box& box, int workers, int worker) {
  const Point extents = box.extents();
  const auto* axis = std::ranges::find_if(extents, [&](Index extent) { return extent >= 4 * Index{workers}; });
  const auto cut = (axis == extents.end() ? std::ranges::max_element(extents) : axis) - extents.begin();
  Point parts{1, 1, 1};
  Point position{};
  parts[cut] = workers;
  position[cut] = worker;
  return piece_of(box, parts, position);
}

}  // namespace

template <class T>
HostPasses<T>::HostPasses() = default;
template <class T>
HostPasses<T>::HostPasses(HostPasses&& other) noexcept = default;
template <class T>
HostPasses<T>& HostPasses<T>::operator=(HostPasses&& other) noexcept = default;
template <class T>
HostPasses<T>::~HostPasses() = default;

template <class T>
void HostPasses<T>::sweep(const AnySpace& space, const Form& form, const HostKernel<T>& kernel, const Box& box,
                          const Operands<T>& operands, const Poll& poll) {
  static const std::string label = "halocline::stencil::sweep";
  if (box.empty()) return;
  const int workers = useful_threads({.box = box}, threads_of(space));
  const Point reach = form.to_zyx(form.reach);
  const Index planes = 2 * reach[z_axis] + 1 + std::ssize(form.fields);
  const Index bytes = operands.fields[0].cells.held.cells() * Index{sizeof(T)} * (std::ssize(form.fields) + 1);
  const bool streams = bytes > workers * streaming_bytes;
  dispatch(label, space, workers, poll, [&](int worker, Poller& poller) {
    const Box share = workers == 1 ? box : share_of(box, workers, worker);
    if (share.empty()) return;
    const Index width = std::min(share.extent(x_axis), updates_between_polls);
    const Index most_rows = std::max(sweep_cache_bytes / (planes * width * Index{sizeof(T)}), 8 * reach[y_axis] + 1);
    const Index height = divide_up(share.extent(y_axis), divide_up(share.extent(y_axis), most_rows));
    const Index depth = divide_up(updates_between_polls, width * height);
    for (Index x = share.lo[x_axis]; x < share.hi[x_axis]; x += width) {
      for (Index y = share.lo[y_axis]; y < share.hi[y_axis]; y += height) {
        for (Index z = share.lo[z_axis]; z < share.hi[z_axis]; z += depth) {
          const Point end{std::min(z + depth, share.hi[z_axis]), std::min(y + height, share.hi[y_axis]),
                          std::min(x + width, share.hi[x_axis])};
          kernel.sweep({operands.fields, {{z, y, x}, end}, reach, streams, operands.extents, operands.first_step});
          poller(depth * height * width);
        }
      }
    }
  });
}

template <class T>
void HostPasses<T>::tiles(const AnySpace& space, const Form& form, const HostKernel<T>& kernel, const Pass& pass,
                          const Operands<T>& operands, double tile_bytes, const Poll& poll) {
  static const std::string label = "halocline::stencil::tiles";
  if (pass.box.empty()) return;
  const Tiling tiling(form, pass, tile_bytes, useful_threads(pass, threads_of(space)));
  if (std::ssize(wavefronts_) < tiling.workers()) wavefronts_.resize(tiling.workers());
  const typename Wavefront<T>::Job job{form, kernel, pass, operands};
  dispatch(label, space, tiling.workers(), poll, [&](int worker, Poller& poller) {
    for (Index tile = tiling.first_tile(worker); tile < tiling.first_tile(worker + 1); ++tile) {
      wavefronts_[worker].prepare(job, tiling.tile(tile));
      wavefronts_[worker].run(std::ref(poller));
    }
  });
}

template class HostPasses<float>;
template class HostPasses<double>;

}  // namespace halocline::stencil
