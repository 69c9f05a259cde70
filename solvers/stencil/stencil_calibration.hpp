#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/stencil.hpp>
#include <halocline/solvers/stencil_costs.hpp>

namespace halocline::stencil {

/// A Calibration of the kinds of computation that some Jobs name, on squares or cubes whose values are all 1.
template <class T, class Space>
class Calibrator {
 public:
  Calibrator(const Space& space, std::vector<double> working_set_bytes)
      : space_(space), working_set_bytes_(std::move(working_set_bytes)), threads_(on_host ? space.concurrency() : 1) {
    // A single sweep goes at the speed of whichever cache holds the fields, so it is also timed half way between.
    for (std::size_t i = 1; i < working_set_bytes_.size() && on_host; ++i)
      between_bytes_.push_back(std::sqrt(working_set_bytes_[i - 1] * working_set_bytes_[i]));
    const Index count = static_cast<Index>(working_set_bytes_.back() * threads_ / sizeof(T)) + 1;
    storage_ = halocline::detail::make_field<T, Kokkos::LayoutRight>(space, "halocline::stencil::calibration",
                                                                     std::array{count});
    for_each_cell("halocline::stencil::calibration", space, {.hi = {1, 1, count}}, SetToOne{storage_.data()});
  }

  /// `Previous` is as in Rule. The update must not sink into the subnormal numbers.
  template <int Dim, bool... Previous, class Update>
  void add(const Job& job, const Update& update) {
    const Rule<T, Dim, false, Update, Previous...> rule(update);
    entries_.push_back(
        {job, [space = space_, rule, form = job.form, passes = passes_](const Pass& pass, const Operands<T>& operands) {
           with_kernel(space, rule, [&](const Kernel<T>& kernel) {
             if constexpr (on_host) {
               pass.steps == 1 ? passes->sweep(space, form, *kernel.on_host, pass.box, operands, {})
                               : passes->tiles(space, form, *kernel.on_host, pass, operands,
                                               safe_tile_bytes(cache_bytes_per_core()), {});
             } else {
               kernel.sweep(pass.box, operands);
               halocline::detail::fence(space, "halocline::stencil");
             }
           });
         }});
  }

  void operator()(const CostTimer& time) const {
    for (const Entry& entry : entries_) {
      for (const double bytes : between_bytes_) time_pass(time, entry, bytes, 1);
      for (const double bytes : working_set_bytes_) {
        for (const int steps : on_host ? entry.job.measured_steps : std::vector{1})
          time_pass(time, entry, bytes, steps);
      }
    }
  }

 private:
  static constexpr bool on_host = std::is_constructible_v<AnySpace, Space>;

  struct Entry {
    Job job;
    std::function<void(const Pass&, const Operands<T>&)> take;
  };

  struct SetToOne {
    T* data;
    KOKKOS_INLINE_FUNCTION void operator()(Index /*z*/, Index /*y*/, Index x) const { data[x] = 1; }
  };

  void time_pass(const CostTimer& time, const Entry& entry, double bytes, int steps) const {
    const Form& form = entry.job.form;
    const Index arrays = array_count(form, steps > 1);
    const auto side =
        static_cast<Index>(std::pow(bytes * threads_ / sizeof(T) / static_cast<double>(arrays), 1.0 / form.dimensions));
    Box held{.hi = {1, 1, 1}};
    std::fill_n(held.hi.begin(), form.dimensions, side);
    const Box cells = widen(held, form.reach, -1);
    if (cells.empty()) return;

    Walls<T> walls;
    walls.rules.fill({WallRule{WallRule::Kind::value, 1}, WallRule{WallRule::Kind::value, 1}});
    Index taken = 0;
    const auto next_array = [&] {
      return Array<T>::packed(storage_.data() + held.cells() * taken++, form.to_zyx(held));
    };
    std::vector<Operand<T>> fields;
    for (const FieldUse& field : form.fields) {
      const Array<T> array = next_array();
      fields.push_back({array, array, {}, &walls});
      if (field.role == Role::previous && steps == 1) fields[fields.size() - 2].result = array;
    }
    for (std::size_t i = 0; i < fields.size() && taken < arrays; ++i) {
      if (fields[i].result.data == nullptr) fields[i].result = next_array();
    }

    const Pass pass{cells, cells, steps};
    const double units = on_host ? busiest_updates(form, pass, entry.job.blocking.tile_bytes, threads_)
                                 : static_cast<double>(cells.cells());
    time(on_host ? entry.job.compute_kind(steps) : entry.job.device_kind(), bytes, units, [&] {
      entry.take(form.to_zyx(pass), {.fields = fields});
      if (form.count(Role::previous) == 0) std::swap(fields[0].cells, fields[0].result);
    });
  }

  Space space_;
  std::vector<double> working_set_bytes_;
  std::vector<double> between_bytes_;
  int threads_;
  Kokkos::View<T*, Kokkos::LayoutRight, typename Space::memory_space> storage_;
  std::shared_ptr<HostPasses<T>> passes_ = std::make_shared<HostPasses<T>>();
  std::vector<Entry> entries_;
};

}  // namespace halocline::stencil
