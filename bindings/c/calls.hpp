#pragma once

// What the functions of halocline.h share: their handles, and the edge that no exception crosses.

#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <halocline.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/array_halo.hpp>
#include <halocline/comm/stored_arrays.hpp>

struct halocline_grid {
  halocline::AnyGrid cells;
  halocline::AxisOrder order;
};

struct halocline_index_map {
  halocline::IndexLists cells;
};

struct halocline_boundary {
  halocline::Conditions conditions;
};

struct halocline_halo {
  halocline::ArrayHalo plan;
  int dimensions;                            // 0 for index lists
  std::vector<halocline::StepArray> arrays;  // of the present step
  std::optional<halocline::Depth> depth{};
  std::string description{};

  /// Even past those that were planned, so that the plan can say what is wrong.
  halocline::StepArray& array(std::size_t number) {
    if (number == arrays.size()) arrays.emplace_back();
    return arrays[number];
  }
};

namespace halocline::c {

/// In a catch block: keeps the exception as this thread's last error, and gives its code.
int note_error() noexcept;

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    work();
    return HALOCLINE_OK;
  } catch (...) {
    return note_error();
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) reject("'{}' is null: it has not been made, or has been freed", name);
  return *pointer;
}

template <class T>
std::span<const T> list_of(const T* first, std::int64_t count, const char* name) {
  if (count < 0 || (count > 0 && first == nullptr)) reject("'{}' is not a list of {} items", name, count);
  return {first, static_cast<std::size_t>(count)};
}

/// Sets a handle to what `make` gives, or to null.
template <class T, class Make>
int create(T** handle, const Make& make) noexcept {
  return guarded([&] {
    refuse_if(handle == nullptr, "the place for the new handle is null");
    *handle = nullptr;
    *handle = new T(make());
  });
}

template <class T>
void destroy(T** handle) noexcept {
  if (handle != nullptr) delete std::exchange(*handle, nullptr);
}

/// Throws InputError, for the field of this `number`, which counts from 0, unless it can be an array.
void check_array(const AnyArray& array, std::size_t number);

/// Fills in an array whose axis(i) gives an extent and a stride. It is on the path of every step.
template <class Axis>
[[gnu::always_inline]] inline void describe_array(StepArray& array, std::size_t number, void* data, ScalarType type,
                                                  int rank, const Axis& axis) {
  array.data = data;
  array.type = type;
  array.rank = rank;
  bool usual = data != nullptr && rank > 0 && rank <= AnyArray::max_rank && type.bytes > 0;
  for (int i = 0; i < rank && i < AnyArray::max_rank; ++i) {
    std::tie(array.extents[i], array.stride_bytes[i]) = axis(i);
    usual = usual && array.extents[i] >= 0;
  }
  if (!usual) check_array(array, number);
}

inline const Conditions* walls_of(const halocline_boundary* boundary) {
  return boundary == nullptr ? nullptr : &boundary->conditions;
}

inline ScalarType type_from(halocline_type type) {
  return {static_cast<ScalarType::Kind>(type >> 24), type & 0xffffff};
}

inline void convert(const halocline_array& array, std::size_t number, StepArray& result) {
  describe_array(result, number, array.data, type_from(array.type), array.rank,
                 [&](int axis) { return std::pair(array.extents[axis], array.stride_bytes[axis]); });
  result.components_first = array.components_first;
  result.walls = walls_of(array.boundary);
}

Reduction reduction_from(int reduction);

/// Collective, so that all ranks refuse what one has got wrong.
std::vector<StepArray> convert_together(const Communicator& communicator, int count, const halocline_array* arrays);

halocline_array dense_array(void* data, halocline_type type, std::span<const Index> extents, AxisOrder order);

}  // namespace halocline::c
