#pragma once

#include <tuple>
#include <vector>

#include <halocline/base/refusal.hpp>

#include "backend.hpp"
#include "rounds.hpp"
#include "setting.hpp"

namespace halocline::stencil {

/// The sources and receivers that concern a rank, with their values for one round, where its kernels can read them.
template <class T>
class TapTables {
 public:
  /// Sources also act on the ghosts that the rank computes, and so on their images where the grid wraps.
  TapTables(const Setting& setting, const Backend<T>& backend, const Form& form, int depth)
      : backend_(&backend), form_(form) {
    const Box block = setting.decomposition.block_of(setting.world.rank());
    const Box computed =
        block.empty() ? block : intersect(widen(block, form.reach, depth - 1), endless_domain(setting.decomposition));
    for (const Source& source : setting.sources) {
      if (add_images(sources_, source.site, computed, setting.decomposition.domain().hi)) amplitudes_.push_back(source);
    }
    for (const Site& site : setting.receivers) add_images(receivers_, site, block, setting.decomposition.domain().hi);
    place(sources_, depth);
    place(receivers_, depth);
  }

  /// Before a round.
  void load(Index first_step, int steps) {
    values_.clear();
    for (Index step = first_step; step < first_step + steps && !amplitudes_.empty(); ++step) {
      for (const Source& source : amplitudes_)
        values_.push_back(static_cast<T>((*source.amplitude)(source.number, step)));
    }
    backend_->upload(sources_.table.get(), values_.data(), values_.size() * sizeof(T));
  }

  /// From a step of the round on.
  [[nodiscard]] Taps<T> sources(int step) const { return from(sources_, step); }
  [[nodiscard]] Taps<T> receivers(int step) const { return from(receivers_, step); }

  /// After it.
  void append_samples(int steps, std::vector<double>& samples) {
    values_.resize(steps * receivers_.columns);
    backend_->download(values_.data(), receivers_.table.get(), values_.size() * sizeof(T));
    samples.insert(samples.end(), values_.begin(), values_.end());
  }

 private:
  struct List {
    std::vector<Tap> taps;
    Index columns = 0;
    // In the space's memory:
    std::shared_ptr<void> placed;
    std::shared_ptr<void> table;
  };

  [[nodiscard]] int field_of(int result) const {
    for (int field = 0, seen = 0; field < std::ssize(form_.fields); ++field) {
      if (form_.fields[field].role == Role::updated && seen++ == result) return field;
    }
    reject("a source or receiver is for result {}, but the update returns {}", result, form_.count(Role::updated));
  }

  /// Gives the site a column, if it has any in the box.
  bool add_images(List& list, const Site& site, const Box& box, const Point& periods) const {
    const int field = field_of(site.result);
    Point first{};
    Point counts{};
    for (int axis = 0; axis < max_dimensions; ++axis) {
      first[axis] = box.lo[axis] + ((site.cell[axis] - box.lo[axis]) % periods[axis] + periods[axis]) % periods[axis];
      counts[axis] = first[axis] < box.hi[axis] ? divide_up(box.hi[axis] - first[axis], periods[axis]) : 0;
    }
    const Index images = Box{.hi = counts}.cells();
    for (Index image = 0; image < images; ++image) {
      Point cell = unravel(image, counts);
      for (int axis = 0; axis < max_dimensions; ++axis) cell[axis] = first[axis] + cell[axis] * periods[axis];
      const auto [z, y, x] = form_.to_zyx(cell);
      list.taps.push_back({z, y, x, field, list.columns});
    }
    list.columns += images > 0 ? 1 : 0;
    return images > 0;
  }

  void place(List& list, int depth) const {
    if (list.taps.empty()) return;
    std::ranges::sort(list.taps, {},
                      [](const Tap& tap) { return std::tuple(tap.z, tap.y, tap.x, tap.field, tap.column); });
    list.placed = backend_->allocate(list.taps.size() * sizeof(Tap));
    list.table = backend_->allocate(depth * list.columns * sizeof(T));
    backend_->upload(list.placed.get(), list.taps.data(), list.taps.size() * sizeof(Tap));
  }

  static Taps<T> from(const List& list, int step) {
    return {{static_cast<const Tap*>(list.placed.get()), list.taps.size()},
            static_cast<T*>(list.table.get()) + step * list.columns,
            list.columns};
  }

  const Backend<T>* backend_;
  Form form_;
  List sources_;
  List receivers_;
  std::vector<Source> amplitudes_;  // by column
  std::vector<T> values_;
};

}  // namespace halocline::stencil
