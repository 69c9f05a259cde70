#include "calls.hpp"

#include <exception>

#include <halocline/comm/array_sum.hpp>
#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/guest.hpp>

namespace halocline::c {
namespace {

thread_local std::exception_ptr last_error;
thread_local const char* last_message = "";  // which that keeps alive

}  // namespace

int note_error() noexcept {
  last_error = std::current_exception();
  try {
    throw;
  } catch (const std::exception& error) {
    last_message = error.what();
    return dynamic_cast<const InputError*>(&error) != nullptr ? HALOCLINE_BAD_INPUT : HALOCLINE_FAILED;
  } catch (...) {
    last_message = "an unknown error";
    return HALOCLINE_FAILED;
  }
}

void check_array(const AnyArray& array, std::size_t number) {
  refuse_if(array.rank < 1 || array.rank > HALOCLINE_MAX_RANK, "field {} has {} indices, and an array has 1 to {}",
            number + 1, array.rank, int{HALOCLINE_MAX_RANK});
  const auto extents = std::span(array.extents).first(array.rank);
  refuse_if(std::ranges::min(extents) < 0, "field {} has an extent that is negative, or not known", number + 1);
  refuse_if(array.data == nullptr && std::ranges::min(extents) > 0, "field {} has not been allocated", number + 1);
  refuse_if(array.type.bytes <= 0, "field {} has no type", number + 1);
}

Reduction reduction_from(int reduction) {
  constexpr std::array reductions{Reduction::min, Reduction::max, Reduction::sum};
  refuse_if(reduction < 0 || reduction >= std::ssize(reductions), "{} is not a reduction", reduction);
  return reductions[reduction];
}

std::vector<StepArray> convert_together(const Communicator& communicator, int count, const halocline_array* arrays) {
  std::vector<StepArray> all;
  communicator.agree([&] {
    for (std::size_t number = 0; const halocline_array& array : list_of(arrays, count, "fields"))
      convert(array, number++, all.emplace_back());
  });
  return all;
}

halocline_array dense_array(void* data, halocline_type type, std::span<const Index> extents, AxisOrder order) {
  halocline_array array{.data = data, .type = type, .rank = static_cast<int>(extents.size())};
  Index stride = type_from(type).bytes;
  for (int pace = 0; pace < array.rank; ++pace) {
    const int axis = order == AxisOrder::fortran ? pace : array.rank - 1 - pace;
    array.extents[axis] = extents[axis];
    array.stride_bytes[axis] = std::exchange(stride, stride * extents[axis]);
  }
  return array;
}

extern "C" {

const char* halocline_error_message() { return last_message; }

void halocline_check(int status) {
  if (status == HALOCLINE_OK) return;
  try {
    if (!last_error) throw Error(fmt::format("a call gave the status {}", status));
    std::rethrow_exception(last_error);
  } catch (...) {
    guest::fail();
  }
}

halocline_array halocline_array_of(void* data, halocline_type type, int rank, const int64_t* extents) {
  if (extents == nullptr) return {};
  if (rank < 1 || rank > HALOCLINE_MAX_RANK) return {.rank = rank};  // which its first use refuses
  return dense_array(data, type, {extents, static_cast<std::size_t>(rank)}, AxisOrder::c);
}

int halocline_sum(MPI_Comm comm, const halocline_array* terms, double* total) {
  return guarded([&] {
    const Communicator communicator = guest::of_mpi(comm);
    ExactSum own;
    communicator.agree([&] {
      given(total, "total");
      StepArray array;
      convert(given(terms, "terms"), 0, array);
      own = exact_sum_of(array);
    });
    *total = communicator.sum(own);
  });
}

}  // extern "C"
}  // namespace halocline::c
