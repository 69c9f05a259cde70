#include <iterator>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/json_output.hpp>

#include "formats/trace_export.hpp"

namespace halocline::trace {
namespace {

using Role = Action::Role;

std::string in_quotes(const std::string& text) { return to_text(text); }

/// Exactly, so that events still nest after rounding.
std::string microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// A node is a process to the viewer, and a rank a thread.
class PerfettoWriter {
 public:
  PerfettoWriter(const Recording& recording, const Timeline& timeline, const std::filesystem::path& path)
      : recording_(recording), timeline_(timeline), file_(path) {
    for (const std::string& name : recording.names) names_.push_back(in_quotes(name));
  }

  void write() {
    add(R"({{"displayTimeUnit":"ns","otherData":{{"program":{}}},"traceEvents":[)", in_quotes(recording_.program));
    for (int rank = 0; rank < recording_.ranks(); ++rank) {
      const std::string node =
          fmt::format("node {} ({})", recording_.placement[rank].node, recording_.tracks[rank].host);
      begin_event('M', rank);
      add(R"("name":"process_name","args":{{"name":{}}}}})", in_quotes(node));
      begin_event('M', rank);
      add(R"("name":"thread_name","args":{{"name":"rank {}"}}}})", rank);
      add_track(rank);
    }
    for (Id message = 0; message < recording_.messages.size(); ++message) add_arrow(message);
    file_.write(text_ + "\n]}\n");
    file_.commit();
  }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  void begin_event(char phase, int rank) {
    if (text_.size() > 1 << 20) file_.write(std::exchange(text_, {}));
    add("{}\n", std::exchange(separator_, ","));
    add(R"({{"ph":"{}","pid":{},"tid":{},)", phase, recording_.placement[rank].node + 1, thread_of(rank));
  }

  /// The viewer takes a thread with a process's number for its main one.
  [[nodiscard]] int thread_of(int rank) const { return recording_.ranks() + 1 + rank; }

  /// Leaves its arguments open.
  void begin_slice(int rank, std::string_view name, std::string_view category, Id first, Id last) {
    const std::vector<Mark>& marks = recording_.tracks[rank].marks;
    const Times took = marks[last].times - marks[first].times;
    begin_event('X', rank);
    add(R"("name":{},"cat":"{}","ts":{},"dur":{},"args":{{"wall_us":{},"processor_us":{},"stolen_us":{})", name,
        category, microseconds(timeline_[rank][first]), microseconds(timeline_[rank][last] - timeline_[rank][first]),
        microseconds(took.wall), microseconds(took.processor), microseconds(took.stolen));
  }

  void add_transfers(const Track& track, Id call) {
    if (track.spans[call].actions == 0) return;
    add(R"(,"transfers":[)");
    const char* separator = "";
    for (const Action& action : track.actions_of(call)) {
      if (action.is_meeting()) {
        const Meeting& meeting = recording_.meetings[action.subject];
        if (action.role == Role::joined && track.actions_of(call).front().role == Role::join) continue;
        add(R"({}{{"ranks":{},"bytes":{},"mechanism":"{}"}})", std::exchange(separator, ","), meeting.sides.size(),
            meeting.bytes, name_of(meeting.mechanism));
        continue;
      }
      const Message& message = recording_.messages[action.subject];
      const bool sends = action.is_sender();
      if (action.waits() && (sends ? message.from : message.to).posted == call) continue;
      add(R"({}{{"direction":"{}","peer":{},"bytes":{},"mechanism":"{}"}})", std::exchange(separator, ","),
          sends ? "out" : "in", (sends ? message.to : message.from).rank, message.bytes, name_of(message.mechanism));
    }
    add("]");
  }

  /// What lies between calls, kernels and tasks is computation too.
  void add_track(int rank) {
    constexpr std::int64_t least_shown = 1000;
    const Track& track = recording_.tracks[rank];
    int depth = 0;
    for (Id at = 0; at + 1 < track.marks.size(); ++at) {
      const Mark& mark = track.marks[at];
      const Span& span = track.spans[mark.span];
      if (mark.enters) {
        begin_slice(rank, span.activity == Activity::task ? in_quotes(recording_.label(span)) : names_[span.name],
                    name_of(span.activity), span.enter, span.leave);
        add_transfers(track, mark.span);
        add("}}}}");
      }
      if (span.activity > Activity::region) depth += mark.enters ? 1 : -1;
      if (depth > 0 || track.marks[at + 1].times.wall - mark.times.wall < least_shown) continue;
      begin_slice(rank, R"("compute")", "compute", at, at + 1);
      add("}}}}");
    }
  }

  void add_arrow(Id index) {
    const Message& message = recording_.messages[index];
    if (message.to.completed == none) return;
    const auto time = [&](int rank, Id call, Id Span::* end) {
      return timeline_[rank][recording_.tracks[rank].spans[call].*end];
    };
    const std::int64_t sent = time(message.from.rank, message.from.posted, &Span::enter);
    // The viewer attaches it to the slice that is open then.
    const std::int64_t received = std::max(time(message.to.rank, message.to.completed, &Span::leave) - 1,
                                           time(message.to.rank, message.to.completed, &Span::enter));
    if (received < sent) return;
    const std::string_view name = name_of(message.mechanism);
    begin_event('s', message.from.rank);
    add(R"("name":"{}","cat":"message","id":{},"ts":{}}})", name, index + 1, microseconds(sent));
    begin_event('f', message.to.rank);
    add(R"("name":"{}","cat":"message","id":{},"ts":{},"bp":"e"}})", name, index + 1, microseconds(received));
  }

  const Recording& recording_;
  const Timeline& timeline_;
  PendingFile file_;
  std::vector<std::string> names_;
  std::string text_;
  const char* separator_ = "";
};

}  // namespace

void write_perfetto(const Recording& recording, const Timeline& timeline, const std::filesystem::path& path) {
  PerfettoWriter(recording, timeline, path).write();
}

}  // namespace halocline::trace
