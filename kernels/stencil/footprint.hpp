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

/// Each different value that the rule reads in any of these steps.
template <class Rule>
std::vector<Read> reads_of(const Rule& rule, Index first_step, Index steps) {
  std::vector<Read> reads;
  std::size_t expected = 0;  // since most steps read what the one before did, in that order
  const auto load = [&](int field, Index z, Index y, Index x) {
    Read read{field, {}};
    for (int axis = 0; axis < Rule::dimensions; ++axis)
      read.offset[axis] = Point{z, y, x}[memory_axis(axis, Rule::dimensions, Rule::first_axis_fastest)];
    if (expected >= reads.size() || reads[expected] != read) expected = std::ranges::find(reads, read) - reads.begin();
    if (expected++ == reads.size()) reads.push_back(read);
    return Lanes<typename Rule::Scalar, 1>(1);
  };
  for (Index step = first_step; step < first_step + (Rule::takes_cell ? std::max<Index>(steps, 1) : 1); ++step) {
    expected = 0;
    rule(load, Cell<1>{{{0, 0, 0}}, step});
  }
  return reads;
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
