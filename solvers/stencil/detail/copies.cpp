#include "copies.hpp"

namespace halocline::stencil {
namespace {

/// The same cells, without the others.
template <class T>
Array<T> only(const Array<T>& array, const Box& cells) {
  return {cells.empty() ? array.data : array.at(cells.lo), cells, array.strides};
}

}  // namespace

template <class T>
Copies<T>::Copies(Setting& setting, const Backend<T>& backend, const Arrangement& arrangement, const Form& form,
                  std::span<const Argument<T>> fields)
    : setting_(setting),
      backend_(backend),
      arrangement_(arrangement),
      form_(form),
      fields_(fields),
      exchanges_(exchanges(form, setting.decomposition)),
      block_(form.to_zyx(setting.decomposition.block_of(setting.world.rank()))),
      held_(form.to_zyx(padded_block(setting.decomposition, setting.world.rank(), arrangement.shape))),
      domain_(form.to_zyx(endless_domain(setting.decomposition))),
      reach_(form.to_zyx(form.reach)),
      operands_(fields.size()) {
  for (std::size_t field = 0; field < fields.size(); ++field) {
    operands_[field].walls = &fields[field].walls;
    form.fields[field].role == Role::constant ? place_constant(field) : place_changing(field);
    const auto follows = [](const WallRule& rule) { return !rule.fixed(); };
    if (form.fields[field].role == Role::updated && form.fields[field].spread &&
        any_wall(form, setting.decomposition, fields[field].walls, follows))
      followers_.push_back(field);
  }
  for (std::size_t field = 0; field < fields.size(); ++field) make_room_aside(field);
}

template <class T>
Array<T> Copies<T>::take_buffer(const Box& held) {
  if (buffers_taken_ == setting_.buffers.size()) setting_.buffers.emplace_back();
  Buffer& buffer = setting_.buffers[buffers_taken_++];
  if (const std::size_t bytes = std::max<Index>(held.cells(), 1) * sizeof(T); buffer.bytes < bytes) {
    buffer = {};
    buffer = {backend_.allocate(bytes), bytes};
  }
  return Array<T>::packed(static_cast<T*>(buffer.memory.get()), held);
}

template <class T>
bool Copies<T>::same(const Array<T>& a, const Array<T>& b) const {
  return block_.empty() || a.at(block_.lo) == b.at(block_.lo);
}

template <class T>
void Copies<T>::make_room_aside(std::size_t field) {
  const Role role = form_.fields[field].role;
  if (arrangement_.storage != Storage::whole || arrangement_.tiled || role == Role::constant || block_.empty()) return;
  if (role == Role::updated && !any_wall(form_, setting_.decomposition, fields_[field].walls, std::not_fn(is_kept)))
    return;
  for_each_outside(intersect(held_, widen(domain_, reach_)), domain_,
                   [&](const Box& ghosts) { asides_.push_back({field, take_buffer(ghosts)}); });
}

template <class T>
void Copies<T>::place_changing(std::size_t field) {
  auto& [cells, ghosts, result, walls] = operands_[field];
  const Array<T>& given = fields_[field].array;
  const Storage storage = arrangement_.storage;
  cells = storage == Storage::whole      ? Array<T>::packed(given.data, held_)
          : storage == Storage::borrowed ? only(given, block_)
                                         : take_buffer(held_);
  // A sweep needs no second copy of two time levels: the later takes the place of the earlier.
  const bool has_earlier = field + 1 < fields_.size() && form_.fields[field + 1].role == Role::previous;
  if (!arrangement_.tiled && form_.fields[field].role == Role::previous) {
    operands_[field - 1].result = cells;
  } else if (arrangement_.tiled || !has_earlier) {
    result = take_buffer(held_);
  }
  ghosts = storage == Storage::borrowed ? result : cells;
}

template <class T>
void Copies<T>::place_constant(std::size_t field) {
  auto& [cells, ghosts, result, walls] = operands_[field];
  const Array<T>& given = fields_[field].array;
  const bool spread = form_.fields[field].spread;
  // The caller's field is never written, so any ghosts that it needs lie in a copy.
  const bool needs_exchange = exchanges_ && (spread || arrangement_.depth > 1);
  const bool needs_walls =
      spread && !arrangement_.tiled && any_wall(form_, setting_.decomposition, *walls, std::not_fn(is_kept));
  if (arrangement_.storage != Storage::apart && !needs_exchange && !needs_walls) {
    cells = ghosts = Array<T>::packed(given.data, given.held);
  } else {
    ghosts = take_buffer(held_);
    cells = arrangement_.tiled && arrangement_.storage != Storage::apart ? only(given, block_) : ghosts;
  }
}

template <class T>
bool Copies<T>::keeps_ghosts(std::size_t field) const {
  return form_.fields[field].spread && any_wall(form_, setting_.decomposition, fields_[field].walls, is_kept);
}

template <class T>
std::span<const Array<T>> Copies<T>::travellers() {
  travellers_.clear();
  for (std::size_t field = 0; field < fields_.size() && exchanges_; ++field) {
    if (travels(form_.fields[field], arrangement_.depth)) travellers_.push_back(operands_[field].ghosts);
  }
  return travellers_;
}

template <class T>
std::vector<Array<T>> Copies<T>::settlers() const {
  std::vector<Array<T>> arrays;
  for (std::size_t field = 0; field < fields_.size() && exchanges_; ++field) {
    const auto [role, spread] = form_.fields[field];
    if (role == Role::constant ? spread || arrangement_.depth > 1 : arrangement_.shape.corners && keeps_ghosts(field))
      arrays.push_back(operands_[field].ghosts);
  }
  return arrays;
}

template <class T>
void Copies<T>::copy_rim(const Point& layers, const Array<T>& from, const Array<T>& to) const {
  for_each_outside(block_, widen(block_, form_.to_zyx(layers), -1),
                   [&](const Box& rim) { backend_.copy(rim, from, to); });
}

template <class T>
void Copies<T>::copy_kept_ghosts(std::size_t field, const Array<T>& from, const Array<T>& to) const {
  if (!keeps_ghosts(field) || block_.empty()) return;
  for_each_outside(intersect(intersect(from.held, to.held), widen(domain_, reach_)), domain_,
                   [&](const Box& ghosts) { backend_.copy(ghosts, from, to); });
}

template <class T>
void Copies<T>::open() {
  for (const auto& [field, ghosts] : asides_) backend_.copy(ghosts.held, fields_[field].array, ghosts);
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const Array<T>& given = fields_[field].array;
    const auto& [cells, ghosts, result, walls] = operands_[field];
    if (same(ghosts, given)) continue;
    copy_kept_ghosts(field, given, ghosts);
    if (!same(cells, given)) {
      backend_.copy(block_, given, cells);
    } else if (form_.fields[field].role == Role::constant) {
      copy_rim(exchanged_layers(form_, setting_.decomposition, arrangement_.depth), given, ghosts);
    }
  }
}

template <class T>
void Copies<T>::settle() {
  const Box all = intersect(held_, widen(domain_, reach_));
  for (std::size_t field = 0; field < fields_.size() && !block_.empty(); ++field) {
    const auto& [cells, ghosts, result, walls] = operands_[field];
    const bool constant = form_.fields[field].role == Role::constant;
    if (!constant && arrangement_.storage != Storage::borrowed) copy_kept_ghosts(field, ghosts, result);
    if (arrangement_.tiled || !form_.fields[field].spread) continue;
    fill(field, cells, all, true);
    constant ? fill(field, cells, all, false) : fill(field, result, all, true);
  }
}

template <class T>
void Copies<T>::fill(std::size_t field, const Array<T>& array, const Box& cells, bool fixed) const {
  const Argument<T>& given = fields_[field];
  for_each_wall(form_, given.walls, domain_, cells, [&](int axis, Side side, const Box& ghosts) {
    const WallRule& rule = given.walls.rules[axis][static_cast<int>(side)];
    if (!is_kept(rule) && rule.fixed() == fixed)
      given.fill_wall(array, axis, {side, domain_.lo[axis], domain_.hi[axis]}, ghosts);
  });
}

template <class T>
void Copies<T>::lend_rims(const Point& layers) const {
  for (std::size_t field = 0; field < fields_.size() && arrangement_.storage == Storage::borrowed; ++field) {
    const auto& [cells, ghosts, result, walls] = operands_[field];
    if (form_.fields[field].role != Role::constant && !same(cells, ghosts)) copy_rim(layers, cells, ghosts);
  }
}

template <class T>
void Copies<T>::fill_walls(const Box& box) const {
  for (const std::size_t field : followers_) {
    if (!box.empty()) fill(field, operands_[field].cells, widen(box, reach_), false);
  }
}

template <class T>
void Copies<T>::turn() {
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    auto& [cells, ghosts, result, walls] = operands_[field];
    const Role role = form_.fields[field].role;
    if (role == Role::previous && !arrangement_.tiled) {
      cells = operands_[field - 1].result;
    } else if (role != Role::constant) {
      std::swap(cells, result);
    }
    if (role != Role::constant && arrangement_.storage != Storage::borrowed) ghosts = cells;
  }
}

template <class T>
void Copies<T>::close() const {
  for (const auto& [field, ghosts] : asides_) backend_.copy(ghosts.held, ghosts, fields_[field].array);
  for (std::size_t field = 0; field < fields_.size() && !block_.empty(); ++field) {
    const Array<T>& given = fields_[field].array;
    const Array<T>& cells = operands_[field].cells;
    if (form_.fields[field].role == Role::constant || same(cells, given)) continue;
    const bool traded = field + 1 < fields_.size() && form_.fields[field + 1].role == Role::previous &&
                        same(cells, fields_[field + 1].array);
    traded ? backend_.swap(block_, fields_[field++ + 1].array, given) : backend_.copy(block_, cells, given);
  }
}

template class Copies<float>;
template class Copies<double>;

}  // namespace halocline::stencil
