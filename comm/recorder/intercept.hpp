#pragma once

// HALOCLINE_INTERCEPT(Send, 6, handler) defines MPI_Send, and PMPI_Send too, which is what Open MPI's Fortran bindings
// call. While the recorder runs, they return handler(recorder, "MPI_Send", real function, arguments...). The real one
// is the next of the same name, so a profiling library of the program's own still sees its calls.
// The parameters' types come from mpi.h, and a wrong number of them does not compile.

#include <tuple>

#include <dlfcn.h>

#include "recorder.hpp"

namespace halocline::recorder {

template <class Function>
struct Signature;

template <class... Parameters>
struct Signature<int(Parameters...)> {
  template <std::size_t index>
  using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;
};

/// The span of a call.
class Call {
 public:
  Call(Recorder& recorder, Activity activity, const char* name) : log_(recorder.log), activity_(activity) {
    log_.enter(activity, name);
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

/// A handler that only times and counts the call.
inline constexpr auto unmodelled = [](Recorder& recorder, const char* name, auto real, auto... arguments) {
  const Call call(recorder, Activity::other, name);
  recorder.count_unmodelled(name);
  return real(arguments...);
};

}  // namespace halocline::recorder

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_EACH_1(item, f) item(f, 0)
#define HALOCLINE_EACH_2(item, f) HALOCLINE_EACH_1(item, f), item(f, 1)
#define HALOCLINE_EACH_3(item, f) HALOCLINE_EACH_2(item, f), item(f, 2)
#define HALOCLINE_EACH_4(item, f) HALOCLINE_EACH_3(item, f), item(f, 3)
#define HALOCLINE_EACH_5(item, f) HALOCLINE_EACH_4(item, f), item(f, 4)
#define HALOCLINE_EACH_6(item, f) HALOCLINE_EACH_5(item, f), item(f, 5)
#define HALOCLINE_EACH_7(item, f) HALOCLINE_EACH_6(item, f), item(f, 6)
#define HALOCLINE_EACH_8(item, f) HALOCLINE_EACH_7(item, f), item(f, 7)
#define HALOCLINE_EACH_9(item, f) HALOCLINE_EACH_8(item, f), item(f, 8)
#define HALOCLINE_EACH_10(item, f) HALOCLINE_EACH_9(item, f), item(f, 9)
#define HALOCLINE_EACH_11(item, f) HALOCLINE_EACH_10(item, f), item(f, 10)
#define HALOCLINE_EACH_12(item, f) HALOCLINE_EACH_11(item, f), item(f, 11)
#define HALOCLINE_EACH_13(item, f) HALOCLINE_EACH_12(item, f), item(f, 12)
#define HALOCLINE_PARAMETER(f, index) halocline::recorder::Signature<decltype(f)>::Parameter<index> a##index
#define HALOCLINE_ARGUMENT(f, index) a##index

#define HALOCLINE_NEXT(symbol) reinterpret_cast<decltype(&symbol)>(dlsym(RTLD_NEXT, #symbol))

#define HALOCLINE_ENTRY(symbol, wrapper, arity)                                \
  extern "C" int symbol(HALOCLINE_EACH_##arity(HALOCLINE_PARAMETER, symbol)) { \
    static const auto real = HALOCLINE_NEXT(symbol);                           \
    return wrapper(real, HALOCLINE_EACH_##arity(HALOCLINE_ARGUMENT, ));        \
  }

#define HALOCLINE_INTERCEPT(name, arity, ...)                                                                     \
  static int wrap_##name(decltype(&PMPI_##name) real, HALOCLINE_EACH_##arity(HALOCLINE_PARAMETER, PMPI_##name)) { \
    auto* const recorder = halocline::recorder::Recorder::for_call("MPI_" #name);                                 \
    if (recorder == nullptr) return real(HALOCLINE_EACH_##arity(HALOCLINE_ARGUMENT, ));                           \
    return __VA_ARGS__(*recorder, "MPI_" #name, real, HALOCLINE_EACH_##arity(HALOCLINE_ARGUMENT, ));              \
  }                                                                                                               \
  HALOCLINE_ENTRY(MPI_##name, wrap_##name, arity)                                                                 \
  HALOCLINE_ENTRY(PMPI_##name, wrap_##name, arity)                                                                \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
