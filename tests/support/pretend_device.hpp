#pragma once

// A device for machines that have none. As on a GPU:
//   - only its kernels and copies can touch its memory. The host, and so MPI, gets a segmentation fault;
//   - they are only queued. Here they do not run at all until their own instance is fenced, so code that lacks a fence
//     reads stale values every time;
//   - its threads keep no order. Here they run backwards.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#include <Kokkos_Core.hpp>

namespace halocline::test {

class Pretend;

struct PretendSpace {
  using memory_space = PretendSpace;
  using execution_space = Pretend;
  using device_type = Kokkos::Device<Pretend, PretendSpace>;
  using size_type = std::size_t;
  using index_type = std::ptrdiff_t;

  static constexpr const char* name() { return "Pretend"; }
  /// Full of rubbish, and just before a page that nothing may touch.
  static void* allocate(std::size_t bytes);
  /// Waits for every instance, as cudaFree does.
  static void deallocate(void* memory);

  /// While one exists, the host can touch the memory, as an MPI that takes device buffers does.
  struct Opened {
    Opened();
    Opened(const Opened&) = delete;
    ~Opened();
  };
};

class Pretend {
 public:
  using execution_space = Pretend;
  using memory_space = PretendSpace;
  using device_type = PretendSpace::device_type;
  using array_layout = Kokkos::LayoutLeft;
  using size_type = std::size_t;
  using index_type = std::ptrdiff_t;
  using scratch_memory_space = Kokkos::ScratchMemorySpace<Pretend>;

  /// The default instance.
  Pretend();
  /// With a queue of its own.
  static Pretend fresh();

  static constexpr const char* name() { return "Pretend"; }
  static int concurrency() { return 1 << 16; }
  static bool in_parallel() { return false; }
  static bool impl_is_initialized() { return true; }
  static std::uint32_t impl_instance_id() { return 0; }

  void fence(const std::string& label = "") const;
  static void fence_all();
  [[nodiscard]] std::size_t queued() const;

  /// Without operator new, whose calls the tests count.
  template <class Work>
  void queue(const Work& work) const {
    push(new (std::malloc(sizeof(Work))) Work(work), [](void* kept) {
      (*static_cast<Work*>(kept))();
      static_cast<Work*>(kept)->~Work();
      std::free(kept);
    });
  }

  void queue_copy(void* to, const void* from, std::size_t bytes) const;

  struct Queue;

 private:
  void push(void* work, void (*run)(void*)) const;

  std::shared_ptr<Queue> queue_;
};

struct PretendCopy {
  PretendCopy(const Pretend& instance, void* to, const void* from, std::size_t bytes) {
    instance.queue_copy(to, from, bytes);
  }
  /// Without an instance of the device, a copy waits for all.
  PretendCopy(void* to, const void* from, std::size_t bytes) {
    Pretend::fence_all();
    Pretend().queue_copy(to, from, bytes);
    Pretend().fence();
  }
  template <class Other>
  PretendCopy(const Other& /*instance*/, void* to, const void* from, std::size_t bytes)
      : PretendCopy(to, from, bytes) {}
};

}  // namespace halocline::test

// What Kokkos needs to know of the two spaces.

template <>
struct Kokkos::Tools::Experimental::DeviceTypeTraits<halocline::test::Pretend> {
  static constexpr DeviceType id = DeviceType::Serial;
  static int device_id(const halocline::test::Pretend& /*instance*/) { return 0; }
};

namespace Kokkos::Impl {

/// Its kernels are host code to the compiler, so Kokkos must let that index its Views. The pages are the guard.
template <>
struct MemorySpaceAccess<HostSpace, halocline::test::PretendSpace> {
  static constexpr bool assignable = false;
  static constexpr bool accessible = true;
  static constexpr bool deepcopy = true;
};

template <class Execution>
struct DeepCopy<halocline::test::PretendSpace, HostSpace, Execution> : halocline::test::PretendCopy {
  using PretendCopy::PretendCopy;
};
template <class Execution>
struct DeepCopy<HostSpace, halocline::test::PretendSpace, Execution> : halocline::test::PretendCopy {
  using PretendCopy::PretendCopy;
};
template <class Execution>
struct DeepCopy<halocline::test::PretendSpace, halocline::test::PretendSpace, Execution>
    : halocline::test::PretendCopy {
  using PretendCopy::PretendCopy;
};

/// It never touches the header that Kokkos leaves room for before the data.
template <>
class SharedAllocationRecord<halocline::test::PretendSpace, void> : public SharedAllocationRecord<void, void> {
 public:
  [[nodiscard]] std::string get_label() const override { return label_; }

 protected:
  using Space = halocline::test::PretendSpace;

  SharedAllocationRecord() = default;
  SharedAllocationRecord(const Space& /*space*/, const std::string& label, std::size_t bytes, function_type release)
      : SharedAllocationRecord<void, void>(
#ifdef KOKKOS_ENABLE_DEBUG
            &root(),
#endif
            static_cast<SharedAllocationHeader*>(Space::allocate(sizeof(SharedAllocationHeader) + bytes)),
            sizeof(SharedAllocationHeader) + bytes, release
#if KOKKOS_VERSION >= 30600
            ,
            label
#endif
            ),
        label_(label) {
  }
  template <class Execution>
  SharedAllocationRecord(const Execution& /*instance*/, const Space& space, const std::string& label, std::size_t bytes,
                         function_type release)
      : SharedAllocationRecord(space, label, bytes, release) {}
  ~SharedAllocationRecord() override { Space::deallocate(m_alloc_ptr); }

 private:
  static SharedAllocationRecord<void, void>& root() {
    static SharedAllocationRecord<void, void> record;
    return record;
  }

  std::string label_;
};

template <class Functor, class... Traits>
class ParallelFor<Functor, RangePolicy<Traits...>, halocline::test::Pretend> {
 public:
  using Policy = RangePolicy<Traits...>;
  ParallelFor(const Functor& functor, const Policy& policy) : functor_(functor), policy_(policy) {}

  void execute() const {
    policy_.space().queue([functor = functor_, begin = policy_.begin(), end = policy_.end()] {
      for (auto i = end; i > begin; --i) {
        if constexpr (std::is_void_v<typename Policy::work_tag>) {
          functor(i - 1);
        } else {
          functor(typename Policy::work_tag{}, i - 1);
        }
      }
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

template <class Functor, class... Traits>
class ParallelFor<Functor, MDRangePolicy<Traits...>, halocline::test::Pretend> {
 public:
  using Policy = MDRangePolicy<Traits...>;
  ParallelFor(const Functor& functor, const Policy& policy) : functor_(functor), policy_(policy) {}

  void execute() const {
    if (policy_.m_prod_tile_dims > 512 || (Policy::rank == 3 && policy_.m_tile[Policy::rank - 1] > 64))
      Kokkos::abort("CUDA would refuse this tile");
    for (int axis = 1; axis < Policy::rank; ++axis) {
      if (policy_.m_tile_end[axis] > 65535) Kokkos::abort("CUDA would refuse so many tiles");
    }
    policy_.space().queue([functor = functor_, lo = policy_.m_lower, hi = policy_.m_upper] { loop(functor, lo, hi); });
  }

  static int max_tile_size_product(const Policy& /*policy*/, const Functor& /*functor*/) { return 512; }

 private:
  template <class Point, class... Outer>
  static void loop(const Functor& functor, const Point& lo, const Point& hi, Outer... outer) {
    if constexpr (sizeof...(Outer) == Policy::rank) {
      functor(outer...);
    } else {
      for (auto i = hi[sizeof...(Outer)]; i > lo[sizeof...(Outer)]; --i) loop(functor, lo, hi, outer..., i - 1);
    }
  }

  Functor functor_;
  Policy policy_;
};

}  // namespace Kokkos::Impl
