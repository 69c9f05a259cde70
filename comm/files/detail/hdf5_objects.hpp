#pragma once

// HDF5's handles, errors and types.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

#include <halocline/comm/any_array.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::detail::hdf5 {

/// Throws Error, with HDF5's innermost cause, if a call's result is negative.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 failed";
  const auto note = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note, &cause);
  std::ranges::replace(cause, '\n', ' ');
  throw Error(cause);
}

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t made) : id_(checked(made)) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  hid_t operator*() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Keeps HDF5 from printing its errors. The program may use it too, and gets its setting back.
class Silence {
 public:
  Silence() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &context_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { H5Eset_auto2(H5E_DEFAULT, printer_, context_); }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* context_ = nullptr;
};

inline std::vector<hsize_t> sizes_of(std::span<const Index> numbers) { return {numbers.begin(), numbers.end()}; }

inline Handle space_of(std::span<const Index> shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr));
}

/// Complex numbers and bools are as h5py has them.
inline Handle type_for(ScalarType type) {
  using Kind = ScalarType::Kind;
  if (type.kind == Kind::real) return Handle(H5Tcopy(type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
  if (type.kind == Kind::complex) {
    Handle pair(H5Tcreate(H5T_COMPOUND, type.bytes));
    const Handle part = type_for({Kind::real, type.bytes / 2});
    checked(H5Tinsert(*pair, "r", 0, *part));
    checked(H5Tinsert(*pair, "i", type.bytes / 2, *part));
    return pair;
  }
  if (type.kind == Kind::logical) {
    Handle truth(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}})
      checked(H5Tenum_insert(*truth, value == 0 ? "FALSE" : "TRUE", &value));
    return truth;
  }
  Handle whole(H5Tcopy(type.bytes == 1   ? H5T_NATIVE_INT8
                       : type.bytes == 2 ? H5T_NATIVE_INT16
                       : type.bytes == 4 ? H5T_NATIVE_INT32
                                         : H5T_NATIVE_INT64));
  checked(H5Tset_sign(*whole, type.kind == Kind::integer ? H5T_SGN_2 : H5T_SGN_NONE));
  return whole;
}

/// What HDF5 can convert a stored type to, with nothing lost unless it is wider than a double.
inline ScalarType scalar_for(hid_t stored) {
  using Kind = ScalarType::Kind;
  const auto bytes = static_cast<int>(H5Tget_size(stored));
  const auto has = [&](const char* first, const char* second) {
    return H5Tget_nmembers(stored) == 2 && H5Tget_member_index(stored, first) >= 0 &&
           H5Tget_member_index(stored, second) >= 0;
  };
  const H5T_class_t family = H5Tget_class(stored);
  if (family == H5T_FLOAT) return {Kind::real, bytes <= 4 ? 4 : 8};
  if (family == H5T_INTEGER) return {H5Tget_sign(stored) == H5T_SGN_NONE ? Kind::natural : Kind::integer, bytes};
  if (family == H5T_ENUM && has("FALSE", "TRUE")) return {Kind::logical, 1};
  if (family == H5T_COMPOUND && has("r", "i")) return {Kind::complex, bytes <= 8 ? 8 : 16};
  return {Kind::opaque, bytes};
}

}  // namespace halocline::detail::hdf5
