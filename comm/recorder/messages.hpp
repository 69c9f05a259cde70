#pragma once

// The calls that send, receive and probe.

#include "intercept.hpp"

namespace halocline::recorder::handlers {

inline Transfer message(Kind kind, std::int64_t count, MPI_Datatype type, int peer, int tag, Way way = Way::message) {
  return {.kind = kind, .way = way, .peer = peer, .tag = tag, .bytes = bytes_in(count, type)};
}

/// The bytes are left to the sender's record.
inline Transfer found(Kind kind, const MPI_Status& status) {
  return {.kind = kind, .peer = status.MPI_SOURCE, .tag = status.MPI_TAG};
}

constexpr Activity activity_of(Kind kind) { return kind == Kind::send ? Activity::send : Activity::receive; }

constexpr auto posted(Kind kind, Way way = Way::message) {
  return observed(activity_of(kind), [=](Recorder& recorder, const void*, std::int64_t count, MPI_Datatype type,
                                         int peer, int tag, MPI_Comm comm, MPI_Request* request = nullptr) {
    recorder.start(comm, {message(kind, count, type, peer, tag, way)}, request);
  });
}

constexpr auto prepared(Kind kind, Way way = Way::message) {
  return observed(activity_of(kind), [=](Recorder& recorder, const void*, std::int64_t count, MPI_Datatype type,
                                         int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    recorder.prepare(comm, {message(kind, count, type, peer, tag, way)}, *request);
  });
}

/// All partitions count as one message, which leaves when the request is started.
constexpr auto partitioned(Kind kind) {
  return observed(activity_of(kind),
                  [=](Recorder& recorder, const void*, int partitions, std::int64_t count, MPI_Datatype type, int peer,
                      int tag, MPI_Comm comm, MPI_Info, MPI_Request* request) {
                    recorder.prepare(comm, {message(kind, partitions * count, type, peer, tag)}, *request);
                  });
}

/// For a call whose last argument is a status, which the program may ignore.
template <class Handler>
constexpr auto with_status(Handler handler) {
  return [=](Recorder& recorder, const char* name, auto real, auto... arguments) {
    MPI_Status own;
    MPI_Status*& status = std::get<sizeof...(arguments) - 1>(std::tie(arguments...));
    if (status == MPI_STATUS_IGNORE) status = &own;
    return handler(recorder, name, real, arguments...);
  };
}

inline constexpr auto note_replace = [](Recorder& recorder, const void*, std::int64_t count, MPI_Datatype type,
                                        int peer, int tag, int source, int source_tag, MPI_Comm comm, auto* outcome) {
  const Transfer sent = message(Kind::send, count, type, peer, tag);
  if constexpr (std::is_same_v<decltype(outcome), MPI_Status*>) {
    recorder.start(comm, {found(Kind::receive, *outcome), sent});
  } else {
    recorder.start(comm, {message(Kind::receive, 0, type, source, source_tag), sent}, outcome);
  }
};

inline constexpr auto note_exchange = [](Recorder& recorder, const void* data, std::int64_t count, MPI_Datatype type,
                                         int peer, int tag, void*, std::int64_t, MPI_Datatype, auto... rest) {
  note_replace(recorder, data, count, type, peer, tag, rest...);
};

inline constexpr auto note_probe = [](Recorder& recorder, int, int, MPI_Comm comm, auto... rest) {
  recorder.start(comm, {found(Kind::probe, *last_of(rest...))});
};

/// A matched probe takes the message out of the queue, as a receive does that completes later.
inline constexpr auto note_match = [](Recorder& recorder, int, int, MPI_Comm comm, auto... rest) {
  const MPI_Status& status = *last_of(rest...);
  recorder.start(comm, {found(Kind::probe, status)});
  Operation& receive = recorder.matched[*last_of<1>(rest...)];
  receive = {recorder.group_of(comm), {found(Kind::receive, status)}};
  recorder.post(receive);
};

inline constexpr auto receive_matched = [](Recorder& recorder, const char* name, auto real, void* data, auto count,
                                           MPI_Datatype type, MPI_Message* handle, auto* outcome) {
  const Call call(recorder, Activity::receive, name);
  auto entry = recorder.matched.extract(handle != nullptr ? *handle : MPI_MESSAGE_NULL);
  const int code = real(data, count, type, handle, outcome);
  if (code != MPI_SUCCESS || entry.empty()) return code;
  if constexpr (std::is_same_v<decltype(outcome), MPI_Request*>) {
    recorder.keep(std::move(entry.mapped()), *outcome);
  } else {
    recorder.settle(entry.mapped());
  }
  return code;
};

/// Open MPI gives a request a new handle if its last message is still in a buffer.
template <class Real>
int start_requests(Recorder& recorder, const char* name, int count, const MPI_Request* requests, const Real& real) {
  const Call call(recorder, Activity::send, name);
  recorder.remember(count, requests);
  const int code = real();
  if (code == MPI_SUCCESS) recorder.restart(recorder.handles, requests);
  return code;
}

inline constexpr auto start_one = [](Recorder& recorder, const char* name, auto real, MPI_Request* request) {
  return start_requests(recorder, name, 1, request, [&] { return real(request); });
};
inline constexpr auto start_all = [](Recorder& recorder, const char* name, auto real, int count, MPI_Request* all) {
  return start_requests(recorder, name, count, all, [&] { return real(count, all); });
};

inline constexpr auto send = posted(Kind::send);
inline constexpr auto synchronous_send = posted(Kind::send, Way::synchronous);
inline constexpr auto post_receive = posted(Kind::receive);
inline constexpr auto prepare_send = prepared(Kind::send);
inline constexpr auto prepare_synchronous_send = prepared(Kind::send, Way::synchronous);
inline constexpr auto prepare_receive = prepared(Kind::receive);
inline constexpr auto prepare_partitioned_send = partitioned(Kind::send);
inline constexpr auto prepare_partitioned_receive = partitioned(Kind::receive);
inline constexpr auto receive = with_status(observed(Activity::receive, [](Recorder& recorder, auto... arguments) {
  recorder.start(last_of<1>(arguments...), {found(Kind::receive, *last_of(arguments...))});
}));
inline constexpr auto post_exchange = observed(Activity::receive, note_exchange);
inline constexpr auto post_replace = observed(Activity::receive, note_replace);
inline constexpr auto exchange = with_status(post_exchange);
inline constexpr auto replace = with_status(post_replace);
inline constexpr auto probe = with_status(observed(Activity::wait, note_probe));
inline constexpr auto try_probe = with_status(polling<3>(note_probe));
inline constexpr auto match = with_status(observed(Activity::wait, note_match));
inline constexpr auto try_match = with_status(polling<3>(note_match));

}  // namespace halocline::recorder::handlers
