// Where MPI and Kokkos start and end, and the callbacks of a Kokkos Tools library.

#include "intercept.hpp"

using halocline::recorder::Activity;
using halocline::recorder::Recorder;

namespace {

int start(auto real, auto... arguments) {
  Recorder::check_mpi();
  const int code = real(arguments...);
  if (code == MPI_SUCCESS) Recorder::start_with_mpi();
  return code;
}

int finish(int (*real)()) {
  Recorder::finish_with_mpi();
  return real();
}

void enter(Activity activity, const char* label) {
  if (Recorder* const recorder = Recorder::current()) recorder->log.enter(activity, label);
}

void leave(Activity activity) {
  if (Recorder* const recorder = Recorder::current()) recorder->log.leave(activity);
}

}  // namespace

extern "C" {

int MPI_Init(int* argc, char*** argv) { return start(HALOCLINE_NEXT(MPI_Init), argc, argv); }
int PMPI_Init(int* argc, char*** argv) { return start(HALOCLINE_NEXT(PMPI_Init), argc, argv); }
int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return start(HALOCLINE_NEXT(MPI_Init_thread), argc, argv, required, provided);
}
int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return start(HALOCLINE_NEXT(PMPI_Init_thread), argc, argv, required, provided);
}
int MPI_Finalize() { return finish(HALOCLINE_NEXT(MPI_Finalize)); }
int PMPI_Finalize() { return finish(HALOCLINE_NEXT(PMPI_Finalize)); }

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) { Recorder::start_with_kokkos(); }
void kokkosp_finalize_library() { Recorder::finish_with_kokkos(); }
void kokkosp_begin_parallel_for(const char* label, std::uint32_t, std::uint64_t*) { enter(Activity::kernel, label); }
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t, std::uint64_t*) { enter(Activity::kernel, label); }
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t, std::uint64_t*) { enter(Activity::kernel, label); }
void kokkosp_end_parallel_for(std::uint64_t) { leave(Activity::kernel); }
void kokkosp_end_parallel_reduce(std::uint64_t) { leave(Activity::kernel); }
void kokkosp_end_parallel_scan(std::uint64_t) { leave(Activity::kernel); }
void kokkosp_push_profile_region(const char* label) { enter(Activity::region, label); }
void kokkosp_pop_profile_region() { leave(Activity::region); }
}
