#include "wavefront.hpp"

#include <cstring>

#include <halocline/base/pages.hpp>

namespace halocline::stencil {
namespace {

/// So many rows of a brick's planes, with those round them, stay in a second-level cache from one step to the next.
constexpr Index brick_rows = 24;

/// A row is transposed out of order, which is slow unless it is in the first-level cache. So it is fetched in order,
/// while the second row before it is loaded or stored.
template <class T>
[[gnu::always_inline]] inline void fetch_soon(const Array<T>& array, const T* row, Index cells) {
  if (array.held.extent(y_axis) == 1) return;
  for (Index x = 0; x < cells; x += 64 / sizeof(T)) fetch(row + 2 * array.strides[y_axis] + x);
}

bool holds(const Box& box, const Tap& tap) {
  return tap.z >= box.lo[z_axis] && tap.z < box.hi[z_axis] && tap.y >= box.lo[y_axis] && tap.y < box.hi[y_axis] &&
         tap.x >= box.lo[x_axis] && tap.x < box.hi[x_axis];
}

void keep_inside(const Box& box, std::span<const Tap> all, std::vector<Tap>& kept) {
  kept.clear();
  std::ranges::copy_if(all, std::back_inserter(kept), [&](const Tap& tap) { return holds(box, tap); });
}

template <class Visit>
void for_each_tap(const std::vector<Tap>& taps, const Rows& rows, const Visit& visit) {
  for (Index z = rows.z; z < rows.z_end && !taps.empty(); ++z) {
    auto tap = std::ranges::lower_bound(taps, std::pair(z, rows.y), {},
                                        [](const Tap& each) { return std::pair(each.z, each.y); });
    for (; tap != taps.end() && tap->z == z && tap->y < rows.y_end; ++tap) visit(*tap);
  }
}

}  // namespace

template <class T>
void Wavefront<T>::prepare(const Job& job, const Box& tile) {
  const auto& [form, kernel, pass, operands] = job;
  form_ = &form;
  kernel_ = &kernel;
  pass_ = pass;
  operands_ = operands;
  tile_ = tile;
  reach_ = form.to_zyx(form.reach);
  light_ = is_light(form);
  read_ = widen(tile, reach_, pass.steps);
  registers_ = kernel.registers();
  const Box with_ghosts = widen(pass.domain, reach_);
  const Index width = intersect(read_, with_ghosts).hi[x_axis] - read_.lo[x_axis];
  vectors_ = divide_up(width, registers_.lanes * registers_.vectors) * registers_.vectors;
  touched_ = vectors_ * registers_.lanes + registers_.overhang(vectors_);
  make_rings();

  if (std::ssize(levels_) <= pass.steps) levels_.resize(pass.steps + 1);
  for (int level = 0; level <= pass.steps; ++level) {
    const Box needed = intersect(widen(tile, reach_, pass.steps - level), with_ghosts);
    levels_[level].computed = intersect(needed, pass.domain);
    find_walls(level, needed);
  }
  side_walls_ = false;
  for (const int axis : {y_axis, x_axis})
    side_walls_ |= read_.lo[axis] < pass.domain.lo[axis] || read_.hi[axis] > pass.domain.hi[axis];
  keep_inside(levels_[1].computed, operands.sources.taps, sources_);
  keep_inside(tile, operands.receivers.taps, receivers_);
  list_indices();
}

template <class T>
void Wavefront<T>::make_rings() {
  const std::vector<FieldUse>& fields = form_->fields;
  rings_.resize(fields.size());
  // The cursors are written at every row, so they lie here and not on the heap, beside what other threads read.
  const Index cursor_scalars = divide_up(std::ssize(fields) * Index{sizeof(RingCursor<T>)}, 64) * 64 / Index{sizeof(T)};
  Index scalars = cursor_scalars + touched_;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    rings_[field].shape(
        {read_.lo, read_.extent(y_axis), vectors_, registers_.lanes, reach_, pass_.steps, registers_.planes},
        fields[field].role);
    scalars += rings_[field].scalars();
  }
  if (scalars > capacity_) {
    constexpr Index page = 2 << 20;
    const Index wanted = scalars * Index{sizeof(T)};
    const Index alignment = wanted > page / 4 ? page : 64;
    const Index bytes = divide_up(wanted, alignment) * alignment;
    capacity_ = 0;
    memory_.reset();
    memory_.reset(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!memory_) throw std::bad_alloc();
    prefer_huge_pages(memory_.get(), bytes);
    std::memset(memory_.get(), 0, bytes);
    capacity_ = bytes / Index{sizeof(T)};
  }
  cursors_ = {new (memory_.get()) RingCursor<T>[fields.size()], fields.size()};
  spare_row_ = memory_.get() + cursor_scalars;
  for (Ring<T>& ring : rings_) {
    ring.place(spare_row_);
    spare_row_ += ring.scalars();
  }
}

// Two time levels take turns in their two rings, so the earlier is never copied.
template <class T>
typename Wavefront<T>::Home Wavefront<T>::home_of(int field, int level) const {
  const auto is_previous = [&fields = form_->fields](int which) {
    return which < std::ssize(fields) && fields[which].role == Role::previous;
  };
  if (is_previous(field)) return {rings_[field - (level & 1)], level - 1};
  return {rings_[is_previous(field + 1) ? field + (level & 1) : field], level};
}

template <class T>
void Wavefront<T>::find_walls(int level, const Box& needed) {
  const Box& domain = pass_.domain;
  auto& found = levels_[level].walls;
  found.clear();
  for (int field = 0; field < std::ssize(rings_) && needed != levels_[level].computed; ++field) {
    const auto [role, spread] = form_->fields[field];
    if (!spread || (role == Role::constant && level > 0)) continue;
    const Operand<T>& operand = operands_.fields[field];
    for (const bool kept : {true, false}) {  // since conditions may read the ghosts that are kept
      for_each_wall(*form_, *operand.walls, domain, needed, [&](int axis, Side side, const Box& ghosts) {
        const WallRule& rule = operand.walls->rules[axis][static_cast<int>(side)];
        if ((rule.kind == WallRule::Kind::kept) != kept) return;
        const Index width = RingWall<T>::by_cells(axis, rule) ? 1 : ghosts.extent(x_axis);
        for (Box part = ghosts; part.lo[x_axis] < ghosts.hi[x_axis]; part.lo[x_axis] += width) {
          part.hi[x_axis] = part.lo[x_axis] + width;
          found.emplace_back(field, RingWall<T>(home_of(field, level).ring, level, operand, axis,
                                                {side, domain.lo[axis], domain.hi[axis]}, part));
        }
      });
    }
  }
}

template <class T>
void Wavefront<T>::list_indices() {
  for (std::vector<int>& list : indices_) list.clear();
  if (!kernel_->takes_cell()) return;
  const Point& extents = operands_.extents;
  for (const int axis : {z_axis, y_axis}) {
    for (Index i = read_.lo[axis] - registers_.planes; i < read_.hi[axis] + registers_.planes; ++i)
      indices_[axis].push_back(wrap(i, extents[axis]));
  }
  for (Index j = 0; j < vectors_ + pass_.steps * reach_[x_axis]; ++j) {
    for (Index lane = 0; lane < registers_.lanes; ++lane)
      indices_[x_axis].push_back(wrap(read_.lo[x_axis] + lane * vectors_ + j, extents[x_axis]));
  }
}

template <class T>
void Wavefront<T>::run(const std::function<void(Index)>& report) {
  const Point first = intersect(read_, widen(pass_.domain, reach_)).lo;
  for (Index z = first[z_axis]; z < read_.hi[z_axis]; z += registers_.planes) {
    for (Ring<T>& ring : rings_) ring.turn_to(z);
    for (Index y = first[y_axis]; y < read_.hi[y_axis];) {
      const Rows brick = brick_at(z, y);
      y = brick.y_end;
      advance(brick, y < read_.hi[y_axis] ? brick_at(z, y) : brick_at(brick.z_end, first[y_axis]));
      report(registers_.planes * (y - brick.y) * tile_.extent(x_axis) * pass_.steps);
    }
  }
}

template <class T>
Rows Wavefront<T>::brick_at(Index z, Index y) const {
  return {z, z + registers_.planes, y, std::min(y + brick_rows, read_.hi[y_axis])};
}

template <class T>
void Wavefront<T>::advance(const Rows& brick, const Rows& next) {
  const int steps = pass_.steps;
  const auto at_level = [&](Index level) {
    const Index z_lag = level * reach_[z_axis];
    const Index y_lag = level * reach_[y_axis];
    return Rows{brick.z - z_lag, brick.z_end - z_lag, brick.y - y_lag, brick.y_end - y_lag};
  };
  const Box& loaded = levels_[0].computed;
  fetcher_.clear();
  for (const Operand<T>& field : operands_.fields) {
    if (field.result.data != nullptr) fetcher_.add(field.result, at_level(steps), tile_);
  }
  for (const Operand<T>& field : operands_.fields) fetcher_.add(field.cells, next, loaded);
  fetcher_.spread_over(steps * (brick.y_end - brick.y));

  for (int field = 0; field < std::ssize(rings_); ++field) {
    const int lag = -home_of(field, 0).level;  // an earlier time level is read only where the first step writes
    const Box& wanted = levels_[lag].computed;
    at_level(lag).within(wanted).for_each([&](Index z, Index y) { load_row(field, 0, z, y, wanted); });
  }
  const bool walled = side_walls_ || at_level(steps).z < pass_.domain.lo[z_axis] + reach_[z_axis] ||
                      brick.z_end > pass_.domain.hi[z_axis];
  if (walled) fill_walls(0, brick);
  for (int level = 1; level <= steps; ++level) {
    const Rows rows = at_level(level);
    update(level, rows);
    if (!sources_.empty() || !receivers_.empty()) apply_taps(level, rows);
    if (walled) fill_walls(level, rows);
  }
  store(at_level(steps).within(tile_));
}

template <class T>
void Wavefront<T>::load_row(int field, int level, Index z, Index y, const Box& wanted) {
  const auto [ring, held] = home_of(field, level);
  const auto& [cells, ghosts, result, walls] = operands_.fields[field];
  const Index first = ring.first_x(held);
  const Box row{{z, y, wanted.lo[x_axis]}, {z + 1, y + 1, wanted.hi[x_axis]}};
  const Box own = intersect(row, cells.held);
  const Array<T>& array = own.empty() ? ghosts : cells;

  // The vectors may cover more than is wanted. Whatever the array has there will do.
  const Index offset = array.offset({z, y, first});
  const Index last = array.offset({array.held.hi[z_axis] - 1, array.held.hi[y_axis] - 1, array.held.hi[x_axis]});
  const T* source = spare_row_;
  if ((own.empty() || own == row) && offset >= 0 && offset + touched_ <= last) {
    source = array.data + offset;
    fetch_soon(array, source, vectors_ * registers_.lanes);
  } else {
    const auto gather = [&](const Array<T>& from, const Box& part) {
      if (part.empty()) return;
      fetch_soon(from, from.at(part.lo), part.extent(x_axis));
      std::copy_n(from.at(part.lo), part.extent(x_axis), spare_row_ + (part.lo[x_axis] - first));
    };
    gather(cells, own);
    for_each_outside(row, own, [&, &outside = ghosts](const Box& part) { gather(outside, part); });
  }
  kernel_->interleave(source, vectors_, ring.more(), ring.row(held, z, y));
}

template <class T>
void Wavefront<T>::update(int level, const Rows& rows) {
  const Rows wanted = rows.within(levels_[level].computed);
  if (wanted.empty()) return;
  const Index x = rings_[0].first_x(level);
  TileRows<T> tile{.fields = cursors_.data(),
                   .vectors = vectors_,
                   .reach = reach_,
                   .light = light_,
                   .step = operands_.first_step + level - 1};
  for (int field = 0; field < std::ssize(rings_); ++field) {
    const auto [ring, held] = home_of(field, level - 1);
    cursors_[field] = ring.cursor(held, rows.z, wanted.y, x);
  }
  for (Index y = wanted.y; y < wanted.y_end; ++y) {
    if (!indices_[x_axis].empty()) {
      tile.z_indices = &indices_[z_axis][rows.z - read_.lo[z_axis] + registers_.planes];
      tile.y_index = indices_[y_axis][y - read_.lo[y_axis] + registers_.planes];
      tile.x_indices = &indices_[x_axis][(x - read_.lo[x_axis]) * registers_.lanes];
    }
    tile.ahead = fetcher_.take_turn(vectors_ * registers_.lanes, *cursors_[0].planes + cursors_[0].offset);
    kernel_->update(tile);
    for (RingCursor<T>& cursor : cursors_) cursor.offset += Ring<T>::pitch;
  }
}

template <class T>
void Wavefront<T>::apply_taps(int level, const Rows& rows) {
  const auto entry = [&](const Taps<T>& taps, const Tap& tap) -> T& {
    return taps.table[(level - 1) * taps.columns + tap.column];
  };
  for_each_tap(sources_, rows, [&](const Tap& tap) {
    if (!holds(levels_[level].computed, tap)) return;
    const Ring<T>& ring = home_of(tap.field, level).ring;
    T* const row = ring.row(level, tap.z, tap.y);
    const auto place = ring.place_of(level, tap.x);
    place.set(row, row[place.first] + entry(operands_.sources, tap));
  });
  for_each_tap(receivers_, rows, [&](const Tap& tap) {
    const Ring<T>& ring = home_of(tap.field, level).ring;
    entry(operands_.receivers, tap) = ring.row(level, tap.z, tap.y)[ring.place_of(level, tap.x).first];
  });
}

template <class T>
void Wavefront<T>::fill_walls(int level, Rows rows) {
  // The ghosts at a lower wall come before the cells that they mirror, so they wait for the brick with the last of
  // those.
  const auto wait = [&](int axis, Index& first, Index end) {
    const Box& domain = pass_.domain;
    const Index last_image = std::min(domain.lo[axis] + reach_[axis], domain.hi[axis]) - 1;
    if (first <= last_image) first = end > last_image ? read_.lo[axis] : end;
  };
  wait(z_axis, rows.z, rows.z_end);
  wait(y_axis, rows.y, rows.y_end);
  for (const auto& [field, wall] : levels_[level].walls) {
    const Rows part = rows.within(wall.ghosts());
    if (part.empty()) continue;
    if (wall.loaded()) {
      part.for_each([&, of = field, &ghosts = wall.ghosts()](Index z, Index y) { load_row(of, level, z, y, ghosts); });
    } else {
      wall.fill(part);
    }
  }
}

template <class T>
void Wavefront<T>::store(const Rows& rows) {
  for (int field = 0; field < std::ssize(rings_); ++field) {
    const Array<T>& result = operands_.fields[field].result;
    if (result.data == nullptr) continue;
    const Home home = home_of(field, pass_.steps);
    rows.for_each([&](Index z, Index y) {
      T* const cells = result.at({z, y, tile_.lo[x_axis]});
      fetch_soon(result, cells, tile_.extent(x_axis));
      const auto [planes, offset] = home.ring.cursor(home.level, z, y, tile_.lo[x_axis]);
      kernel_->deinterleave(*planes + offset, vectors_, tile_.extent(x_axis), cells, spare_row_);
    });
  }
}

template class Wavefront<float>;
template class Wavefront<double>;

}  // namespace halocline::stencil
