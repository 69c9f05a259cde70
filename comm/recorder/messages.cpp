// The calls that send, receive and probe.

#include "intercept.hpp"

namespace halocline::recorder {
namespace {

Operation message(Recorder& recorder, Kind kind, Way way, int count, MPI_Datatype type, int peer, int tag,
                  MPI_Comm comm) {
  return {recorder.group_of(comm),
          {.kind = kind, .way = way, .peer = peer, .tag = tag, .bytes = bytes_in(count, type)}};
}

/// The bytes are left to the sender's record.
Operation found(Recorder& recorder, Kind kind, const MPI_Status& status, MPI_Comm comm) {
  return {recorder.group_of(comm), {.kind = kind, .peer = status.MPI_SOURCE, .tag = status.MPI_TAG}};
}

constexpr auto posted(Kind kind, Activity activity, Way way = Way::message) {
  return observed(activity, [=](Recorder& recorder, const void*, int count, MPI_Datatype type, int peer, int tag,
                                MPI_Comm comm, MPI_Request* request = nullptr) {
    recorder.start(message(recorder, kind, way, count, type, peer, tag, comm), request);
  });
}

constexpr auto prepared(Kind kind, Activity activity, Way way = Way::message) {
  return observed(activity, [=](Recorder& recorder, const void*, int count, MPI_Datatype type, int peer, int tag,
                                MPI_Comm comm, MPI_Request* request) {
    Operation operation = message(recorder, kind, way, count, type, peer, tag, comm);
    operation.persistent = true;
    recorder.keep(std::move(operation), *request);
  });
}

constexpr auto send = posted(Kind::send, Activity::send);
constexpr auto prepare_send = prepared(Kind::send, Activity::send);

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

/// For a call whose fourth argument says whether it found something.
template <class Note>
constexpr auto polling(Note note) {
  return with_status(
      [=](Recorder& recorder, const char* name, auto real, int peer, int tag, MPI_Comm comm, int* flag, auto... rest) {
        recorder.log.enter_poll(name);
        const int code = real(peer, tag, comm, flag, rest...);
        const bool any = code == MPI_SUCCESS && *flag != 0;
        if (any) note(recorder, peer, tag, comm, rest...);
        recorder.log.leave_poll(any);
        return code;
      });
}

void note_receive(Recorder& recorder, void*, int, MPI_Datatype, int, int, MPI_Comm comm, MPI_Status* status) {
  recorder.start(found(recorder, Kind::receive, *status, comm), nullptr);
}

void note_replace(Recorder& recorder, const void*, int count, MPI_Datatype type, int peer, int tag, int, int,
                  MPI_Comm comm, MPI_Status* status) {
  recorder.start(found(recorder, Kind::receive, *status, comm), nullptr);
  recorder.start(message(recorder, Kind::send, Way::message, count, type, peer, tag, comm), nullptr);
}

void note_exchange(Recorder& recorder, const void* data, int count, MPI_Datatype type, int peer, int tag, void*, int,
                   MPI_Datatype, int source, int source_tag, MPI_Comm comm, MPI_Status* status) {
  note_replace(recorder, data, count, type, peer, tag, source, source_tag, comm, status);
}

void note_probe(Recorder& recorder, int, int, MPI_Comm comm, MPI_Status* status) {
  recorder.start(found(recorder, Kind::probe, *status, comm), nullptr);
}

/// A matched probe takes the message out of the queue, as a receive does that completes later.
void note_match(Recorder& recorder, int peer, int tag, MPI_Comm comm, MPI_Message* handle, MPI_Status* status) {
  note_probe(recorder, peer, tag, comm, status);
  Operation receive = found(recorder, Kind::receive, *status, comm);
  receive.transfer.request = recorder.log.new_request();
  recorder.add(*receive.group, receive.transfer);
  recorder.matched[*handle] = std::move(receive);
}

constexpr auto receive_matched = [](Recorder& recorder, const char* name, auto real, void* data, int count,
                                    MPI_Datatype type, MPI_Message* handle, auto* outcome) {
  const Call call(recorder, Activity::receive, name);
  auto entry = recorder.matched.extract(handle != nullptr ? *handle : MPI_MESSAGE_NULL);
  const int code = real(data, count, type, handle, outcome);
  if (code != MPI_SUCCESS || entry.empty()) return code;
  if constexpr (std::is_same_v<decltype(outcome), MPI_Request*>) {
    recorder.keep(std::move(entry.mapped()), *outcome);
  } else {
    entry.mapped().transfer.kind = Kind::complete;
    recorder.add(*entry.mapped().group, entry.mapped().transfer);
  }
  return code;
};

void note_starts(Recorder& recorder, int count, MPI_Request* requests) {
  for (int i = 0; i < count; ++i) recorder.restart(requests[i]);
}

void note_start(Recorder& recorder, MPI_Request* request) { recorder.restart(*request); }

}  // namespace
}  // namespace halocline::recorder

using namespace halocline::recorder;  // NOLINT(google-build-using-namespace)

HALOCLINE_INTERCEPT(Send, 6, send);
HALOCLINE_INTERCEPT(Bsend, 6, send);
HALOCLINE_INTERCEPT(Rsend, 6, send);
HALOCLINE_INTERCEPT(Ssend, 6, posted(Kind::send, Activity::send, Way::synchronous));
HALOCLINE_INTERCEPT(Isend, 7, send);
HALOCLINE_INTERCEPT(Ibsend, 7, send);
HALOCLINE_INTERCEPT(Irsend, 7, send);
HALOCLINE_INTERCEPT(Issend, 7, posted(Kind::send, Activity::send, Way::synchronous));
HALOCLINE_INTERCEPT(Send_init, 7, prepare_send);
HALOCLINE_INTERCEPT(Bsend_init, 7, prepare_send);
HALOCLINE_INTERCEPT(Rsend_init, 7, prepare_send);
HALOCLINE_INTERCEPT(Ssend_init, 7, prepared(Kind::send, Activity::send, Way::synchronous));
HALOCLINE_INTERCEPT(Recv, 7, with_status(observed(Activity::receive, note_receive)));
HALOCLINE_INTERCEPT(Irecv, 7, posted(Kind::receive, Activity::receive));
HALOCLINE_INTERCEPT(Recv_init, 7, prepared(Kind::receive, Activity::receive));
HALOCLINE_INTERCEPT(Sendrecv, 12, with_status(observed(Activity::receive, note_exchange)));
HALOCLINE_INTERCEPT(Sendrecv_replace, 9, with_status(observed(Activity::receive, note_replace)));
HALOCLINE_INTERCEPT(Start, 1, observed(Activity::send, note_start));
HALOCLINE_INTERCEPT(Startall, 2, observed(Activity::send, note_starts));
HALOCLINE_INTERCEPT(Probe, 4, with_status(observed(Activity::wait, note_probe)));
HALOCLINE_INTERCEPT(Iprobe, 5, polling(note_probe));
HALOCLINE_INTERCEPT(Mprobe, 5, with_status(observed(Activity::wait, note_match)));
HALOCLINE_INTERCEPT(Improbe, 6, polling(note_match));
HALOCLINE_INTERCEPT(Mrecv, 5, receive_matched);
HALOCLINE_INTERCEPT(Imrecv, 5, receive_matched);
