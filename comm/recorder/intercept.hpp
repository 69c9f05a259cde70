#pragma once

// While the recorder runs, a wrapper returns handler(recorder, name, real function, arguments...). A handler takes
// counts of any width, so that it serves a function's large-count twin too.

#include <tuple>

#include <dlfcn.h>

#include "recorder.hpp"

#define HALOCLINE_NEXT(symbol) reinterpret_cast<decltype(&(symbol))>(dlsym(RTLD_NEXT, #symbol))

namespace halocline::recorder {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));

template <auto& function, std::size_t index>
using Parameter = std::tuple_element_t<index, decltype(parameters_of(function))>;

/// A call that MPI makes from within another is part of that.
template <class Handler, class Real, class... Arguments>
int intercept(const Handler& handler, const char* name, Real real, Arguments... arguments) {
  Recorder* const recorder = Recorder::for_call(name);
  if (recorder == nullptr) return real(arguments...);
  struct Inside {
    bool& flag;
    ~Inside() { flag = false; }  // an error handler may throw
  } const inside{recorder->in_call = true};
  return handler(*recorder, name, real, arguments...);
}

/// The argument with so many after it.
template <std::size_t after = 0, class... Arguments>
auto last_of(Arguments... arguments) {
  return std::get<sizeof...(arguments) - 1 - after>(std::tuple(arguments...));
}

/// The span of a call.
class Call {
 public:
  Call(Recorder& recorder, Activity activity, const char* name) : log_(recorder.log), activity_(activity) {
    log_.enter(activity, name);
  }
  /// Of a poll that has found something, with the polls that waited for that.
  Call(Recorder& recorder, const char* name) : log_(recorder.log), activity_(Activity::wait) {
    log_.enter(activity_, name, recorder.polls.found());
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { log_.leave(activity_); }

 private:
  Log& log_;
  Activity activity_;
};

/// A handler that makes the call and, if that succeeds, gives its arguments to note(recorder, arguments...).
template <class Note>
constexpr auto observed(Activity activity, Note note) {
  return [=](Recorder& recorder, const char* name, auto real, auto... arguments) {
    const Call call(recorder, activity, name);
    const int code = real(arguments...);
    if (code == MPI_SUCCESS) note(recorder, arguments...);
    return code;
  };
}

/// The same for a poll, whose argument at `flag` says whether it found something.
template <std::size_t flag, class Note>
constexpr auto polling(Note note) {
  return [=](Recorder& recorder, const char* name, auto real, auto... arguments) {
    recorder.polls.begin();
    const int code = real(arguments...);
    if (code != MPI_SUCCESS || *std::get<flag>(std::tuple(arguments...)) == 0) {
      recorder.polls.missed();
      return code;
    }
    const Call call(recorder, name);
    note(recorder, arguments...);
    return code;
  };
}

namespace handlers {

inline constexpr auto unmodelled = [](Recorder& recorder, const char* name, auto real, auto... arguments) {
  const Call call(recorder, Activity::other, name);
  recorder.count_unmodelled(name);
  return real(arguments...);
};

}  // namespace handlers
}  // namespace halocline::recorder
