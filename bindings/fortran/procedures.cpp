// The procedures of halocline.f90, but for the steps. Each puts its arguments into C's terms, and calls halocline.h.

#include <array>
#include <cmath>

#include <halocline/comm/from_mpi.hpp>

#include "arguments.hpp"

namespace halocline::fortran {
namespace {

/// Whatever is wrong with it shows at its first use.
halocline_array array_in(Descriptor from) {
  halocline_array array{from->base_addr, HALOCLINE_TYPE(kind_of(from->type), from->elem_len), from->rank};
  for (int axis = 0; axis < from->rank && axis < HALOCLINE_MAX_RANK; ++axis) {
    array.extents[axis] = from->dim[axis].extent;
    array.stride_bytes[axis] = from->dim[axis].sm;
  }
  return array;
}

// Collective calls read their arguments under `agree`, so that all ranks refuse what one has got wrong.

Communicator ranks_of(Descriptor comm) { return guest::of_mpi(communicator_in(comm)); }

std::vector<halocline_array> arrays_in(const Communicator& ranks, const ArrayArguments& arguments,
                                       bool components_first) {
  std::vector<halocline_array> all;
  ranks.agree([&] {
    arguments.for_each([&](Descriptor bare) { all.emplace_back(array_in(bare)).components_first = components_first; },
                       [&](const halocline_array& listed) { all.push_back(listed); });
  });
  return all;
}

int count_of(const std::vector<halocline_array>& arrays) { return static_cast<int>(arrays.size()); }

halocline_grid_options grid_options(std::size_t dimensions, Descriptor halo_width, Descriptor periodic,
                                    Descriptor corners, Descriptor lower_width, Descriptor upper_width,
                                    Descriptor ghosts_past_edges) {
  halocline_grid_options options = halocline_grid_defaults();
  spread(integers_in(halo_width, "halo_width"), dimensions, options.halo_width, "halo_width");
  spread(integers_in(lower_width, "lower_width"), dimensions, options.lower_width, "lower_width");
  spread(integers_in(upper_width, "upper_width"), dimensions, options.upper_width, "upper_width");
  spread(logicals_in(periodic, "periodic"), dimensions, options.periodic, "periodic");
  options.corners = logical_or(false, corners, "corners");
  options.ghosts_past_edges = logical_or(true, ghosts_past_edges, "ghosts_past_edges");
  options.fortran_order = true;
  return options;
}

/// C would give these numbers as counted from 0.
void check_counted_from_one(const Communicator& ranks, const std::vector<Index>& first,
                            const std::vector<Index>& last) {
  const bool has_cells = std::ranges::equal(first, last, std::less_equal{});
  for (std::size_t axis = 0; axis < max_dimensions; ++axis) {
    const Index least = ranks.all_reduce(has_cells && axis < first.size() ? first[axis] : INT64_MAX, Reduction::min);
    refuse_if(least != 1 && least != INT64_MAX, "along axis {} the blocks begin at {}; they must begin at 1", axis + 1,
              least);
  }
}

void store_bounds(halocline_box box, int dimensions, Descriptor lo, Descriptor hi) {
  for (Index& first : box.lo) ++first;
  store(std::span(box.lo).first(dimensions), lo, "a lower bound");
  store(std::span(box.hi).first(dimensions), hi, "an upper bound");
}

template <class Cells, class Create>
int plan(FortranHalo& halo, const Cells* cells, const char* name, const Create& create, const ArrayArguments& arguments,
         Descriptor components_first, Descriptor transport, Descriptor machine, Descriptor threads, Descriptor shifts) {
  halo = {nullptr, logical_or(false, components_first, "components_first")};
  const auto like = arrays_in(c::given(cells, name).cells.communicator(), arguments, halo.components_first);
  const std::string path = machine == nullptr ? "" : text_in(machine);
  const halocline_halo_options options{integer_or(HALOCLINE_AUTOMATIC, transport, "transport"),
                                       machine == nullptr ? nullptr : path.c_str(), integer_or(1, threads, "threads"),
                                       logical_or(false, shifts, "shifts")};
  return create(cells, count_of(like), like.data(), &options, &halo.handle);
}

/// Calls transfer(path, count, names, arrays).
template <class Transfer>
int with_names(Descriptor path, Descriptor names, const std::vector<halocline_array>& arrays,
               const Transfer& transfer) {
  const std::vector<std::string> words = words_in(names);
  refuse_if(!words.empty() && std::ssize(words) != count_of(arrays), "there are {} name(s) for {} array(s)",
            words.size(), count_of(arrays));
  std::vector<const char*> pointers(count_of(arrays));
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  return transfer(text_in(path).c_str(), count_of(arrays), pointers.data(), arrays.data());
}

}  // namespace

extern "C" {

void halocline_f_grid_create(halocline_grid** grid, Descriptor comm, Descriptor extents, Descriptor halo_width,
                             Descriptor periodic, Descriptor corners, Descriptor lower_width, Descriptor upper_width,
                             Descriptor ghosts_past_edges, Descriptor blocks, Descriptor node_aware, int* stat,
                             Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    *grid = nullptr;
    std::vector<Index> cells;
    halocline_grid_options options;
    ranks_of(comm).agree([&] {
      cells = integers_in(extents, "extents");
      options = grid_options(cells.size(), halo_width, periodic, corners, lower_width, upper_width, ghosts_past_edges);
      spread(integers_in(blocks, "blocks"), cells.size(), options.blocks, "blocks");
      options.node_aware = logical_or(true, node_aware, "node_aware");
    });
    return halocline_grid_create(communicator_in(comm), static_cast<int>(cells.size()), cells.data(), &options, grid);
  });
}

void halocline_f_grid_from_own_block(halocline_grid** grid, Descriptor comm, Descriptor lo, Descriptor hi,
                                     Descriptor halo_width, Descriptor periodic, Descriptor corners,
                                     Descriptor lower_width, Descriptor upper_width, Descriptor ghosts_past_edges,
                                     int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    *grid = nullptr;
    const Communicator ranks = ranks_of(comm);
    std::vector<Index> first;
    std::vector<Index> last;
    halocline_grid_options options;
    ranks.agree([&] {
      first = integers_in(lo, "lo");
      last = integers_in(hi, "hi");
      refuse_if(first.size() != last.size(), "'lo' has {} element(s), but 'hi' has {}", first.size(), last.size());
      options = grid_options(first.size(), halo_width, periodic, corners, lower_width, upper_width, ghosts_past_edges);
    });
    check_counted_from_one(ranks, first, last);
    for (Index& index : first) --index;
    return halocline_grid_from_own_block(communicator_in(comm), static_cast<int>(first.size()), first.data(),
                                         last.data(), &options, grid);
  });
}

void halocline_f_grid_bounds(halocline_grid* const* grid, Descriptor lo, Descriptor hi, Descriptor padded_lo,
                             Descriptor padded_hi, Descriptor interior_lo, Descriptor interior_hi, Descriptor staggered,
                             int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    const auto& [cells, order] = c::given(*grid, "grid");
    PerAxis<bool> between = false;
    spread(logicals_in(staggered, "staggered"), cells.dimensions(), &between[0], "staggered");
    const halocline_grid points{cells.staggered(between), order};
    halocline_grid_info info{};
    const int status = halocline_grid_get_info(&points, &info);
    store_bounds(info.block, info.dimensions, lo, hi);
    store_bounds(info.padded, info.dimensions, padded_lo, padded_hi);
    store_bounds(info.interior, info.dimensions, interior_lo, interior_hi);
    return status;
  });
}

void halocline_f_index_map_create(halocline_index_map** map, Descriptor comm, Descriptor owned_ids,
                                  Descriptor needed_ids, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    *map = nullptr;
    std::vector<Index> owned;
    std::vector<Index> needed;
    ranks_of(comm).agree([&] {
      owned = integers_in(owned_ids, "owned_ids");
      needed = integers_in(needed_ids, "needed_ids");
    });
    return halocline_index_map_create(communicator_in(comm), std::ssize(owned), owned.data(), std::ssize(needed),
                                      needed.data(), map);
  });
}

std::int64_t halocline_f_index_map_find(halocline_index_map* const* map, Descriptor id) {
  Index found = 0;
  with_stat(nullptr, nullptr, [&] {
    refuse_if(id->rank != 0, "'id' must be a scalar");
    found = halocline_index_map_find(&c::given(*map, "map"), integers_in(id, "id")[0]) + 1;
    return HALOCLINE_OK;
  });
  return found;
}

void halocline_f_boundary_set(halocline_boundary** boundary, int condition, Descriptor numbers, Descriptor axis,
                              Descriptor side, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    const int number = integer_or(1, axis, "axis");
    refuse_if(number < 1 || number > max_dimensions, "a boundary has no axis {}; they count from 1", number);
    const std::vector<double> values = reals_in(numbers, "numbers");
    if (*boundary == nullptr) *boundary = new halocline_boundary{};
    return halocline_boundary_set(*boundary, axis == nullptr ? HALOCLINE_ALL : number - 1,
                                  integer_or(HALOCLINE_ALL, side, "side"), condition, static_cast<int>(values.size()),
                                  values.data());
  });
}

halocline_array halocline_f_field(Descriptor u, halocline_boundary* const* boundary, Descriptor components_first) {
  halocline_array array = array_in(u);
  array.boundary = boundary == nullptr ? nullptr : *boundary;
  with_stat(nullptr, nullptr, [&] {
    check_no_gaps(u, "u");
    array.components_first = logical_or(false, components_first, "components_first");
    return HALOCLINE_OK;
  });
  return array;
}

void halocline_f_plan_grid(FortranHalo* halo, halocline_grid* const* grid, HALOCLINE_ARRAY_PARAMETERS,
                           Descriptor components_first, Descriptor transport, Descriptor machine, Descriptor threads,
                           Descriptor shifts, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    return plan(*halo, *grid, "grid", halocline_halo_create, HALOCLINE_ARRAY_ARGUMENTS, components_first, transport,
                machine, threads, shifts);
  });
}

void halocline_f_plan_map(FortranHalo* halo, halocline_index_map* const* map, HALOCLINE_ARRAY_PARAMETERS,
                          Descriptor components_first, Descriptor transport, Descriptor machine, Descriptor threads,
                          Descriptor shifts, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    return plan(*halo, *map, "map", halocline_halo_create_indexed, HALOCLINE_ARRAY_ARGUMENTS, components_first,
                transport, machine, threads, shifts);
  });
}

void halocline_f_describe(const FortranHalo* halo, Descriptor text) {
  store(trim(halocline_halo_describe(halo->handle)), text);
}

double halocline_f_sum(Descriptor comm, Descriptor terms, int* stat, Descriptor errmsg) {
  double total = NAN;
  with_stat(stat, errmsg, [&] {
    ranks_of(comm).agree([&] { check_no_gaps(terms, "terms"); });
    halocline_array array = array_in(terms);
    if (array.rank == 0) array.extents[array.rank++] = 1;
    return halocline_sum(communicator_in(comm), &array, &total);
  });
  return total;
}

void halocline_f_write_fields(halocline_grid* const* grid, Descriptor path, Descriptor names,
                              HALOCLINE_ARRAY_PARAMETERS, Descriptor components_first, Descriptor step, Descriptor time,
                              Descriptor origin, Descriptor spacing, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    const int dimensions = c::given(*grid, "grid").cells.dimensions();
    halocline_stamp stamp{};
    spread(integers_in(step, "step"), 1, &stamp.step, "step");
    spread(reals_in(time, "time"), 1, &stamp.time, "time");
    spread(reals_in(origin, "origin"), dimensions, stamp.origin, "origin");
    spread(reals_in(spacing, "spacing"), dimensions, stamp.spacing, "spacing");
    const auto arrays = arrays_in((*grid)->cells.communicator(), HALOCLINE_ARRAY_ARGUMENTS,
                                  logical_or(false, components_first, "components_first"));
    return with_names(path, names, arrays,
                      [&](auto... rest) { return halocline_write_fields(*grid, rest..., &stamp); });
  });
}

void halocline_f_read_fields(halocline_grid* const* grid, Descriptor path, Descriptor names, HALOCLINE_ARRAY_PARAMETERS,
                             Descriptor components_first, Descriptor step, Descriptor time, Descriptor origin,
                             Descriptor spacing, int* stat, Descriptor errmsg) {
  with_stat(stat, errmsg, [&] {
    const int dimensions = c::given(*grid, "grid").cells.dimensions();
    halocline_stamp stamp{};
    const auto arrays = arrays_in((*grid)->cells.communicator(), HALOCLINE_ARRAY_ARGUMENTS,
                                  logical_or(false, components_first, "components_first"));
    const int status =
        with_names(path, names, arrays, [&](auto... rest) { return halocline_read_fields(*grid, rest..., &stamp); });
    if (status != HALOCLINE_OK) return status;
    store(std::span(&stamp.step, 1), step, "step");
    store(std::span(&stamp.time, 1), time, "time");
    store(std::span(stamp.origin).first(dimensions), origin, "origin");
    store(std::span(stamp.spacing).first(dimensions), spacing, "spacing");
    return status;
  });
}

}  // extern "C"
}  // namespace halocline::fortran
