#pragma once

// The calls that complete requests.

#include <optional>

#include "intercept.hpp"

namespace halocline::recorder::handlers {

/// The span of a wait or a test. It keeps the handles, which MPI overwrites, and has statuses if the program has none.
class Completion {
 public:
  enum class Mode : std::uint8_t { waits, tests };

  Completion(Recorder& recorder, Mode mode, const char* name, int count, const MPI_Request* requests)
      : recorder_(recorder), name_(name) {
    if (mode == Mode::tests) {
      recorder.polls.begin();
    } else {
      call_.emplace(recorder, Activity::wait, name);
    }
    recorder.remember(count, requests);
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  ~Completion() {
    if (!call_) recorder_.polls.missed();
  }

  MPI_Status* statuses(MPI_Status* given, MPI_Status* ignore) {
    if (given != ignore) return statuses_ = given;
    if (recorder_.statuses.size() <= recorder_.handles.size()) recorder_.statuses.resize(recorder_.handles.size() + 1);
    return statuses_ = recorder_.statuses.data();
  }

  /// The first `count` statuses are those of the requests at `indices`, or of all in order.
  void done(int count, const int* indices = nullptr) {
    for (int i = 0; i < count; ++i) {
      const int index = indices != nullptr ? indices[i] : i;
      if (index == MPI_UNDEFINED || recorder_.handles[index] == MPI_REQUEST_NULL) continue;
      if (!call_) call_.emplace(recorder_, name_);
      recorder_.complete(recorder_.handles[index], statuses_[i]);
    }
  }

 private:
  Recorder& recorder_;
  const char* name_;
  MPI_Status* statuses_ = nullptr;
  std::optional<Call> call_;  // a test has one only if it finds something
};

using enum Completion::Mode;

inline int wait(Recorder& recorder, const char* name, decltype(&PMPI_Wait) real, MPI_Request* request,
                MPI_Status* status) {
  Completion call(recorder, waits, name, 1, request);
  const int code = real(request, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS) call.done(1);
  return code;
}

inline int test(Recorder& recorder, const char* name, decltype(&PMPI_Test) real, MPI_Request* request, int* flag,
                MPI_Status* status) {
  Completion call(recorder, tests, name, 1, request);
  const int code = real(request, flag, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(1);
  return code;
}

inline int get_status(Recorder& recorder, const char* name, decltype(&PMPI_Request_get_status) real,
                      MPI_Request request, int* flag, MPI_Status* status) {
  Completion call(recorder, tests, name, 1, &request);
  const int code = real(request, flag, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(1);
  return code;
}

inline int wait_all(Recorder& recorder, const char* name, decltype(&PMPI_Waitall) real, int count,
                    MPI_Request* requests, MPI_Status* statuses) {
  Completion call(recorder, waits, name, count, requests);
  const int code = real(count, requests, call.statuses(statuses, MPI_STATUSES_IGNORE));
  if (code == MPI_SUCCESS) call.done(count);
  return code;
}

inline int test_all(Recorder& recorder, const char* name, decltype(&PMPI_Testall) real, int count,
                    MPI_Request* requests, int* flag, MPI_Status* statuses) {
  Completion call(recorder, tests, name, count, requests);
  const int code = real(count, requests, flag, call.statuses(statuses, MPI_STATUSES_IGNORE));
  if (code == MPI_SUCCESS && *flag != 0) call.done(count);
  return code;
}

inline int wait_any(Recorder& recorder, const char* name, decltype(&PMPI_Waitany) real, int count,
                    MPI_Request* requests, int* index, MPI_Status* status) {
  Completion call(recorder, waits, name, count, requests);
  const int code = real(count, requests, index, call.statuses(status, MPI_STATUS_IGNORE));
  if (code == MPI_SUCCESS) call.done(1, index);
  return code;
}

inline int test_any(Recorder& recorder, const char* name, decltype(&PMPI_Testany) real, int count,
                    MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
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

inline int free_request(Recorder& recorder, const char* name, decltype(&PMPI_Request_free) real, MPI_Request* request) {
  const Call call(recorder, Activity::other, name);
  if (request != nullptr) recorder.forget(*request);
  return real(request);
}

inline constexpr auto wait_some = some(waits);
inline constexpr auto test_some = some(tests);
inline constexpr auto cancel =
    observed(Activity::other, [](Recorder& recorder, MPI_Request* request) { recorder.cancel(*request); });

}  // namespace halocline::recorder::handlers
