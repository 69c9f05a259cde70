#include "descriptors.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/from_mpi.hpp>

namespace halocline::fortran {
namespace {

Index length_of(Descriptor list, const char* name) {
  if (list == nullptr) return 0;
  refuse_if(list->rank > 1 || (list->rank == 1 && list->dim[0].extent < 0),
            "'{}' must be a scalar, or a list whose size is known", name);
  check_no_gaps(list, name);
  return list->rank == 0 ? 1 : list->dim[0].extent;
}

/// Calls visit(element) for each, as the first of `Types` that has its size.
template <class... Types, class Visit>
void for_each_element(Descriptor list, const char* name, const Visit& visit) {
  for (Index i = 0; i < length_of(list, name); ++i) {
    const bool known =
        ((list->elem_len == sizeof(Types) && (visit(*static_cast<Types*>(element_of(list, i))), true)) || ...);
    refuse_if(!known, "'{}' has a kind of {} bytes, which is not supported", name, list->elem_len);
  }
}

template <class Visit>
void for_each_word(Descriptor list, const char* name, const Visit& visit) {
  for_each_element<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(list, name, visit);
}

void check_kind(Descriptor list, char kind, const char* name) {
  refuse_if(list != nullptr && kind_of(list->type) != kind, "'{}' must be {}", name, kind == 'i' ? "integer" : "real");
}

void check_room(Descriptor list, std::size_t count, const char* name) {
  refuse_if(list != nullptr && std::cmp_not_equal(length_of(list, name), count), "'{}' must have {} element(s), not {}",
            name, count, length_of(list, name));
}

}  // namespace

void refuse_gaps(const char* name) {
  reject(
      "'{}' has gaps along its first index, as u(::2, :), q(2, :, :) and p%x have. For a field, give the whole array, "
      "or q(2:2, :, :) with components_first. For other values, give a copy such as [p%x]",
      name);
}

void* element_of(Descriptor list, Index index) {
  return static_cast<char*>(list->base_addr) + (list->rank == 0 ? 0 : index * list->dim[0].sm);
}

std::vector<Index> integers_in(Descriptor from, const char* name) {
  check_kind(from, 'i', name);
  std::vector<Index> values;
  for_each_word(from, name, [&](Index value) { values.push_back(value); });
  return values;
}

std::vector<double> reals_in(Descriptor from, const char* name) {
  std::vector<double> values;
  const auto take = [&](auto value) { values.push_back(static_cast<double>(value)); };
  if (from != nullptr && kind_of(from->type) == 'i') {
    for_each_word(from, name, take);
  } else {
    check_kind(from, 'f', name);
    for_each_element<float, double>(from, name, take);
  }
  return values;
}

std::vector<bool> logicals_in(Descriptor from, const char* name) {
  refuse_if(from != nullptr && kind_of(from->type) != 'b' && kind_of(from->type) != 'V', "'{}' must be logical", name);
  std::vector<bool> values;
  for_each_word(from, name, [&](Index bits) { values.push_back(bits != 0); });
  return values;
}

void store(std::span<const Index> values, Descriptor to, const char* name) {
  check_kind(to, 'i', name);
  check_room(to, values.size(), name);
  std::size_t next = 0;
  for_each_word(to, name, [&]<class T>(T& element) {
    refuse_if(!std::in_range<T>(values[next]), "'{}' is of too small a kind for {}", name, values[next]);
    element = static_cast<T>(values[next++]);
  });
}

void store(std::span<const double> values, Descriptor to, const char* name) {
  check_kind(to, 'f', name);
  check_room(to, values.size(), name);
  std::size_t next = 0;
  for_each_element<float, double>(to, name, [&]<class T>(T& element) { element = static_cast<T>(values[next++]); });
}

int integer_or(int otherwise, Descriptor from, const char* name) {
  check_room(from, 1, name);
  return from == nullptr ? otherwise : static_cast<int>(integers_in(from, name)[0]);
}

bool logical_or(bool otherwise, Descriptor from, const char* name) {
  if (from == nullptr) return otherwise;
  check_room(from, 1, name);
  return logicals_in(from, name)[0];
}

MPI_Comm communicator_in(Descriptor from) {
  // A type(MPI_Comm) holds just the integer.
  refuse_if(from->rank != 0 || from->elem_len != sizeof(MPI_Fint) ||
                (kind_of(from->type) != 'i' && from->type != CFI_type_struct),
            "'comm' must be an MPI communicator");
  return guest::from_fortran(*static_cast<const MPI_Fint*>(from->base_addr));
}

std::string text_in(Descriptor from) {
  const std::string_view text(static_cast<const char*>(from->base_addr), from->elem_len);
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

std::vector<std::string> words_in(Descriptor from) {
  std::string text;
  for (Index i = 0; i < length_of(from, "names"); ++i)
    text.append(static_cast<const char*>(element_of(from, i)), from->elem_len).push_back(' ');
  std::ranges::replace(text, ',', ' ');
  const std::vector<std::string_view> words = words_of(text);
  return {words.begin(), words.end()};
}

void store(std::string_view text, Descriptor to) {
  if (to == nullptr) return;
  std::memset(to->base_addr, ' ', to->elem_len);
  text.copy(static_cast<char*>(to->base_addr), to->elem_len);
}

}  // namespace halocline::fortran
