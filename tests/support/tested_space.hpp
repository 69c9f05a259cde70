#pragma once

// Some tests are compiled twice: for the host, and for a device. That is Kokkos's GPU if it has one, and otherwise
// the pretend device.

#include <Kokkos_Core.hpp>

#include <halocline/comm/field.hpp>

#if defined(HALOCLINE_TEST_DEVICE) && !defined(KOKKOS_ENABLE_CUDA)
#define HALOCLINE_TEST_PRETEND
#include "support/pretend_device.hpp"
#endif

namespace halocline::test {

#if defined(HALOCLINE_TEST_PRETEND)
using TestedSpace = Pretend;
inline TestedSpace make_instance() { return Pretend::fresh(); }
#elif defined(HALOCLINE_TEST_DEVICE)
using TestedSpace = Kokkos::Cuda;
inline TestedSpace make_instance() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return TestedSpace(stream);
}
#else
using TestedSpace = Kokkos::DefaultHostExecutionSpace;
inline TestedSpace make_instance() { return {}; }
#endif

using TestedMemory = TestedSpace::memory_space;

/// Two that wait for nothing but their own work. Neither is the default, so a fence of that one does not serve.
inline const TestedSpace& instance(int which = 0) {
  static const auto& both = *new std::array{make_instance(), make_instance()};
  return both.at(which);
}

/// Queues the copy of a View's whole span.
template <class To, class From>
void copy_span(const TestedSpace& space, const To& to, const From& from) {
  const auto flat = [](const auto& view) {
    using View = std::remove_cvref_t<decltype(view)>;
    return Kokkos::View<char*, Kokkos::LayoutRight, typename View::memory_space, Kokkos::MemoryUnmanaged>(
        reinterpret_cast<char*>(view.data()), view.span() * sizeof(typename View::value_type));
  };
  if (to.span() > 0) Kokkos::deep_copy(space, flat(to), flat(from));
}

/// A field of the host, and one with the same strides in the tested space.
template <class Field>
class Twin {
 public:
  using HostView = detail::ViewOf<Field>;
  using View = Kokkos::View<typename HostView::data_type, typename HostView::array_layout, TestedMemory>;

  explicit Twin(const Field& field)
      : host_(field),
        storage_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::test::twin"),
                 detail::view_of(field).span()),
        view_(storage_.data(), detail::view_of(field).layout()) {}

  [[nodiscard]] const Field& host() const { return host_; }
  [[nodiscard]] auto field() const {
    if constexpr (detail::Unwrap<Field>::components_first) {
      return components_first(view_);
    } else {
      return view_;
    }
  }

  /// Only queued, so whatever follows must be ordered after it.
  void upload() const { copy_span(instance(), view_, detail::view_of(host_)); }
  /// On the other instance, so whatever went before must be complete.
  void download() const {
    copy_span(instance(1), detail::view_of(host_), view_);
    instance(1).fence();
  }

 private:
  Field host_;
  Kokkos::View<typename HostView::value_type*, TestedMemory> storage_;
  View view_;
};

}  // namespace halocline::test
