// The calls that complete requests.

#include <algorithm>

#include "intercept.hpp"

namespace halocline::recorder {
namespace {

/// The span of a wait or a test. It keeps the handles, which MPI overwrites, and has statuses if the program has none.
class Completion {
 public:
  enum class Mode : std::uint8_t { waits, tests };

  Completion(Recorder& recorder, Mode mode, const char* name, int count, const MPI_Request* requests)
      : recorder_(recorder), mode_(mode) {
    mode == Mode::tests ? recorder.log.enter_poll(name) : recorder.log.enter(Activity::wait, name);
    recorder.handles.assign(requests, requests + (requests != nullptr ? std::max(count, 0) : 0));
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  ~Completion() { mode_ == Mode::tests ? recorder_.log.leave_poll(found_) : recorder_.log.leave(Activity::wait); }

  MPI_Status* statuses(MPI_Status* given, MPI_Status* ignore) {
    if (given != ignore) return statuses_ = given;
    recorder_.statuses.resize(recorder_.handles.size() + 1);
    return statuses_ = recorder_.statuses.data();
  }

  /// The first `count` statuses are those of the requests at `indices`, or of all in order.
  void done(int count, const int* indices = nullptr) {
    for (int i = 0; i < count; ++i) {
      const int index = indices != nullptr ? indices[i] : i;
      if (index == MPI_UNDEFINED || recorder_.handles[index] == MPI_REQUEST_NULL) continue;
      recorder_.complete(recorder_.handles[index], statuses_[i]);
      found_ = true;
    }
  }

 private:
  Recorder& recorder_;
  Mode mode_;
  MPI_Status* statuses_ = nullptr;
  bool found_ = false;
};

using enum Completion::Mode;

int wait(Recorder& recorder, const char* name, decltype(&PMPI_Wait) real, MPI_Request* request, MPI_Status* status) {
  Completion call(recorder, waits, name, 1, request);
  const int code = real(request, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS) call.done(1);
  return code;
}

int test(Recorder& recorder, const char* name, decltype(&PMPI_Test) real, MPI_Request* request, int* flag,
         MPI_Status* status) {
  Completion call(recorder, tests, name, 1, request);
  const int code = real(request, flag, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(1);
  return code;
}

int get_status(Recorder& recorder, const char* name, decltype(&PMPI_Request_get_status) real, MPI_Request request,
               int* flag, MPI_Status* status) {
  Completion call(recorder, tests, name, 1, &request);
  const int code = real(request, flag, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(1);
  return code;
}

int wait_all(Recorder& recorder, const char* name, decltype(&PMPI_Waitall) real, int count, MPI_Request* requests,
             MPI_Status* statuses) {
  Completion call(recorder, waits, name, count, requests);
  const int code = real(count, requests, call.statuses(statuses, MPI_STATUSES_IGNORE));
  if (code == MPI_SUCCESS) call.done(count);
  return code;
}

int test_all(Recorder& recorder, const char* name, decltype(&PMPI_Testall) real, int count, MPI_Request* requests,
             int* flag, MPI_Status* statuses) {
  Completion call(recorder, tests, name, count, requests);
  const int code = real(count, requests, flag, call.statuses(statuses, MPI_STATUSES_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(count);
  return code;
}

int wait_any(Recorder& recorder, const char* name, decltype(&PMPI_Waitany) real, int count, MPI_Request* requests,
             int* index, MPI_Status* status) {
  Completion call(recorder, waits, name, count, requests);
  const int code = real(count, requests, index, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS) call.done(1, index);
  return code;
}

int test_any(Recorder& recorder, const char* name, decltype(&PMPI_Testany) real, int count, MPI_Request* requests,
             int* index, int* flag, MPI_Status* status) {
  Completion call(recorder, tests, name, count, requests);
  const int code = real(count, requests, index, flag, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(1, index);
  return code;
}

constexpr auto some(Completion::Mode mode) {
  return [mode](Recorder& recorder, const char* name, auto real, int count, MPI_Request* requests, int* done,
                int* indices, MPI_Status* statuses) {
    Completion call(recorder, mode, name, count, requests);
    const int code = real(count, requests, done, indices, call.statuses(statuses, MPI_STATUSES_IGNORE));
    if (code == MPI_SUCCESS && *done != MPI_UNDEFINED) call.done(*done, indices);
    return code;
  };
}

int free_request(Recorder& recorder, const char* name, decltype(&PMPI_Request_free) real, MPI_Request* request) {
  const Call call(recorder, Activity::other, name);
  if (request != nullptr) recorder.forget(*request);
  return real(request);
}

void note_cancel(Recorder& recorder, MPI_Request* request) { recorder.cancel(*request); }

}  // namespace
}  // namespace halocline::recorder

namespace ours = halocline::recorder;

HALOCLINE_INTERCEPT(Wait, 2, ours::wait);
HALOCLINE_INTERCEPT(Waitall, 3, ours::wait_all);
HALOCLINE_INTERCEPT(Waitany, 4, ours::wait_any);
HALOCLINE_INTERCEPT(Waitsome, 5, ours::some(ours::waits));
HALOCLINE_INTERCEPT(Test, 3, ours::test);
HALOCLINE_INTERCEPT(Testall, 4, ours::test_all);
HALOCLINE_INTERCEPT(Testany, 5, ours::test_any);
HALOCLINE_INTERCEPT(Testsome, 5, ours::some(ours::tests));
HALOCLINE_INTERCEPT(Request_get_status, 3, ours::get_status);
HALOCLINE_INTERCEPT(Request_free, 1, ours::free_request);
HALOCLINE_INTERCEPT(Cancel, 1, ours::observed(ours::Activity::other, ours::note_cancel));
