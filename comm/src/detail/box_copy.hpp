#pragma once

#include <span>

#include <halocline/comm/detail/field_ref.hpp>

namespace halocline::detail {

/// Moves one box of a field to or from consecutive bytes.
class BoxCopy {
 public:
  /// `box` is in the field's local indices.
  BoxCopy(const FieldLayout& layout, const Box& box);

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(planes_ * runs_ * run_bytes_); }

  void pack(const Workers& workers, std::byte* field, std::byte* packed) const;
  void unpack(const Workers& workers, std::byte* field, const std::byte* packed) const;

 private:
  template <class Packed>
  void copy(const std::string& label, const Workers& workers, std::byte* field, Packed* packed) const;
  template <class Packed>
  void copy_runs(std::byte* field, Packed* packed, Index first, Index last) const;

  // The box is `planes_` times `runs_` contiguous runs.
  Index offset_ = 0;
  Index planes_ = 1;
  Index plane_stride_ = 0;
  Index runs_ = 1;
  Index run_stride_ = 0;
  Index run_bytes_ = 0;
};

/// Zeroes a buffer with the threads that will pack it.
void touch(const Workers& workers, std::span<std::byte> buffer);

}  // namespace halocline::detail
