#pragma once

// Finds what an update reads, by running it. Its values cannot steer it, since they do not turn into a bool or an
// index; so only the step's number can.

#include <algorithm>
#include <vector>

#include <halocline/kernels/stencil/rule.hpp>

namespace halocline::stencil {

struct Read {
  int field;
  Point offset;  ///< Along the grid's axes.

  friend bool operator==(const Read&, const Read&) = default;
};

/// Stands for a rule's fields, and lists what it asks of them.
template <class Rule>
class ReadRecorder {
 public:
  /// A Rule may call it only if it could on a device too, though it never does.
  KOKKOS_INLINE_FUNCTION Lanes<typename Rule::Scalar, 1> operator()([[maybe_unused]] int field,
                                                                    [[maybe_unused]] Index z, [[maybe_unused]] Index y,
                                                                    [[maybe_unused]] Index x) const {
#ifndef __CUDA_ARCH__
    record(field, {z, y, x});
#endif
    return 1;
  }

  mutable std::vector<Read> reads;

 private:
  void record(int field, const Point& zyx) const {
    Read read{field, {}};
    for (int axis = 0; axis < Rule::dimensions; ++axis)
      read.offset[axis] = zyx[memory_axis(axis, Rule::dimensions, Rule::first_axis_fastest)];
    if (next_ >= reads.size() || reads[next_] != read)
      next_ = std::find(reads.begin(), reads.end(), read) - reads.begin();
    if (next_++ == reads.size()) reads.push_back(read);
  }

  mutable std::size_t next_ = 0;  // since most steps read what the one before did, in that order
};

/// Each different value that the rule reads in any of these steps.
template <class Rule>
std::vector<Read> reads_of(const Rule& rule, Index first_step, Index steps) {
  const ReadRecorder<Rule> recorder{};
  for (Index step = 0; step < (Rule::takes_cell ? std::max<Index>(steps, 1) : 1); ++step)
    rule(recorder, Cell<1>{{{0, 0, 0}}, first_step + step});
  return recorder.reads;
}

/// Of a rule that reads those.
template <class Rule>
Form form_of(const std::vector<Read>& reads) {
  Form form{Rule::dimensions, Rule::first_axis_fastest, sizeof(typename Rule::Scalar), {}};
  for (int field = 0; field < Rule::fields; ++field) form.fields.push_back({Rule::role(field), false});
  form.reads = static_cast<int>(reads.size());
  for (const auto& [field, offset] : reads) {
    const auto axes = max_dimensions - std::ranges::count(offset, 0);
    form.fields[field].spread |= axes > 0;
    form.corners |= axes > 1;
    for (int axis = 0; axis < max_dimensions; ++axis)
      form.reach[axis] = std::max(form.reach[axis], std::abs(offset[axis]));
  }
  return form;
}

}  // namespace halocline::stencil
