#pragma once

// One-sided communication. An access is a transfer that needs no call at its target, and that the origin's next
// synchronisation on the window completes.

#include "intercept.hpp"

namespace halocline::recorder::handlers {

inline constexpr Transfer meeting{.kind = Kind::collective, .peer = MPI_ANY_SOURCE};

/// Calls act(recorder, window, arguments...), if the recorder saw the window being made. So many arguments follow it.
template <std::size_t after, class Act>
constexpr auto on_window(Act act) {
  return [=](Recorder& recorder, auto... arguments) {
    constexpr bool has_request = std::is_same_v<decltype(last_of(arguments...)), MPI_Request*> && after == 0;
    const auto window = recorder.windows.find(last_of<has_request ? 1 : after>(arguments...));
    if (window != recorder.windows.end()) act(recorder, window->second, arguments...);
  };
}

/// The target's count and type follow its rank and displacement, unless the call is for one element.
template <std::size_t target, bool single = false>
constexpr auto access() {
  return observed(Activity::send, on_window<0>([](Recorder& recorder, Window& window, auto... arguments) {
                    const std::tuple all(arguments...);
                    Transfer transfer{.kind = Kind::send, .way = Way::one_sided, .peer = std::get<target>(all)};
                    if constexpr (single) {
                      transfer.bytes = bytes_in(1, std::get<target - 1>(all));
                    } else {
                      transfer.bytes = bytes_in(std::get<target + 2>(all), std::get<target + 3>(all));
                    }
                    if constexpr (std::is_same_v<decltype(last_of(arguments...)), MPI_Request*>)
                      return recorder.start({window.accesses.group, {transfer}}, *last_of(arguments...));
                    recorder.extend(window.accesses, transfer);
                  }));
}

inline constexpr auto access_window = access<3>();
inline constexpr auto fetch_and_accumulate = access<6>();
inline constexpr auto fetch_and_op = access<3, true>();
inline constexpr auto compare_and_swap = access<4, true>();

/// The communicator comes before the window, and before the address of any memory that the call allocates.
inline constexpr auto open_window = observed(Activity::collective, [](Recorder& recorder, auto... arguments) {
  if constexpr (std::is_same_v<decltype(last_of<1>(arguments...)), void*>) {
    recorder.open_window(last_of<2>(arguments...), *last_of(arguments...));
  } else {
    recorder.open_window(last_of<1>(arguments...), *last_of(arguments...));
  }
});

inline constexpr auto open_shared_window = [](Recorder& recorder, const char* name, auto... rest) {
  recorder.count_unmodelled(std::string("loads and stores in a window of ") + name);
  return open_window(recorder, name, rest...);
};

inline constexpr auto close_window = [](Recorder& recorder, const char* name, auto real, MPI_Win* window) {
  const Call call(recorder, Activity::collective, name);
  const auto entry = recorder.windows.extract(window != nullptr ? *window : MPI_WIN_NULL);
  if (!entry.empty()) recorder.add(*entry.mapped().accesses.group, meeting);
  return real(window);
};

inline constexpr auto fence =
    observed(Activity::collective, on_window<0>([](Recorder& recorder, Window& window, auto...) {
               recorder.settle(window.accesses);
               recorder.add(*window.accesses.group, meeting);
             }));

inline constexpr auto flush =
    observed(Activity::wait,
             on_window<0>([](Recorder& recorder, Window& window, auto...) { recorder.settle(window.accesses); }));

// An origin ends its epoch with an empty message to each target, which waits for one from each origin.

constexpr auto start_epoch(std::vector<int> Window::* peers) {
  return observed(Activity::other, on_window<0>([=](Recorder&, Window& window, MPI_Group others, int, MPI_Win handle) {
                    window.*peers = places_in_window(others, handle);
                  }));
}

constexpr auto end_epoch(Kind kind, std::vector<int> Window::* peers) {
  return [=](Recorder& recorder, Window& window, auto...) {
    if (kind == Kind::send) recorder.settle(window.accesses);
    for (const int peer : window.*peers) recorder.add(*window.accesses.group, {.kind = kind, .peer = peer});
  };
}

inline constexpr auto start_access = start_epoch(&Window::targets);
inline constexpr auto start_exposure = start_epoch(&Window::origins);
inline constexpr auto end_access = observed(Activity::wait, on_window<0>(end_epoch(Kind::send, &Window::targets)));
inline constexpr auto end_exposure = observed(Activity::wait, on_window<0>(end_epoch(Kind::receive, &Window::origins)));
inline constexpr auto try_end_exposure = polling<1>(on_window<1>(end_epoch(Kind::receive, &Window::origins)));

}  // namespace halocline::recorder::handlers
