// A rank's time is cut into pieces, each with the innermost thing that it was doing. Their ends are rounded to ticks,
// which are as short as the budget of bytes allows.

#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>
#include <halocline/mpi_models/trace/replay.hpp>

#include "report/sections.hpp"

namespace halocline::drivers::report {
namespace {

using trace::Activity;
using trace::Id;
using trace::none;

constexpr std::size_t most_labels = 20'000;

/// On the wall and the processor clock, in nanoseconds.
using Instant = std::array<std::int64_t, 2>;

struct Piece {
  Id label = 0;
  Instant end{};
};

/// The places in `parts_of_time`; the mechanisms follow.
enum PartOfTime : std::uint8_t { compute, kernel, waiting, other_call, first_mechanism };

std::vector<Part> parts_of_time() {
  std::vector<Part> parts{{"compute", colour_of("compute")},
                          {"kernels and tasks", "#949ba8"},
                          {"waiting for a peer", colour_of("waiting")},
                          {"other calls", ink}};
  for (const Mechanism mechanism : all_mechanisms)
    parts.push_back({std::string(name_of(mechanism)), colour_of(name_of(mechanism))});
  parts.push_back({"stolen by other processes", colour_of("stolen")});
  return parts;
}

constexpr int steps_of_theft = 20;

/// Rounded, so that few labels serve. The tracing's own time counts as stolen too, and is too short to show.
int stolen_steps(std::int64_t stolen, std::int64_t wall) {
  constexpr std::int64_t least_nanoseconds = 20'000;
  if (stolen < least_nanoseconds || wall <= 0) return 0;
  return static_cast<int>(
      std::lround(steps_of_theft * std::min(static_cast<double>(stolen) / static_cast<double>(wall), 1.0)));
}

class Cutter {
 public:
  explicit Cutter(const trace::Recording& recording)
      : recording_(recording), replay_(recording), on_processor_(replay_.play(trace::Clock::processor)) {}

  /// The first piece only gives the start.
  std::vector<Piece> cut(int rank) {
    const trace::Track& track = recording_.tracks[rank];
    const auto instant = [&](Id mark) { return Instant{track.marks[mark].times.wall, on_processor_[rank][mark]}; };
    std::vector<Piece> pieces{{0, instant(0)}};
    std::vector<Id> open;
    for (Id at = 0; at + 1 < track.marks.size(); ++at) {
      track.marks[at].enters ? open.push_back(track.marks[at].span) : open.pop_back();
      const trace::Span& span = track.spans[open.back()];
      const trace::Span* const outer = open.size() > 2 ? &track.spans[open[open.size() - 2]] : nullptr;
      if (!is_call(span.activity)) {
        const trace::Times took = track.marks[at + 1].times - track.marks[at].times;
        pieces.push_back({label(span.activity > Activity::region ? kernel : compute, span, outer, -1,
                                stolen_steps(took.stolen, took.wall)),
                          instant(at + 1)});
        continue;
      }
      const trace::Replay::Cost& cost = replay_.cost(rank, open.back());
      const auto [begin, end] = std::pair(instant(at), instant(at + 1));
      const Instant ready{std::clamp(instant(span.leave)[0] - cost.wall, begin[0], std::max(begin[0], end[0])),
                          std::clamp(instant(span.leave)[1] - cost.unstolen, begin[1], std::max(begin[1], end[1]))};
      if (ready != begin) pieces.push_back({label(waiting, span, nullptr, cost.peer, 0), ready});
      const int part = cost.carrier ? first_mechanism + static_cast<int>(*cost.carrier) : other_call;
      pieces.push_back(
          {label(part, span, nullptr, cost.peer, stolen_steps(cost.wall - cost.unstolen, cost.wall)), end});
    }
    return pieces;
  }

  std::vector<Timeline::Label> labels;

 private:
  /// Past the limit, a label has neither its task's number nor its peer.
  Id label(int part, const trace::Span& span, const trace::Span* outer, int peer, int stolen) {
    const auto identity = [](const trace::Span* one) {
      return one == nullptr ? std::int64_t{-1}
                            : 2 * std::int64_t{one->name} + (one->activity == Activity::task ? 1 : 0);
    };
    Key key{part, identity(&span), identity(outer), peer, stolen};
    const bool plain = labels.size() >= most_labels && !known_.contains(key);
    const bool numbered = span.activity == Activity::task || labels.size() >= 2 * most_labels;
    if (plain) key = {part, numbered ? -1 : identity(&span), -1, -1, stolen};
    const auto [entry, fresh] = known_.try_emplace(key, labels.size());
    if (!fresh) return entry->second;
    std::string text = span.activity == Activity::run ? "" : fmt::format("{:.200}", recording_.label(span));
    if (plain && numbered) text = trace::name_of(span.activity);
    if (!plain && outer != nullptr) text += fmt::format(", in {:.200}", recording_.label(*outer));
    if (!plain && peer >= 0) text += fmt::format(", with rank {}", peer);
    labels.push_back({text, part, static_cast<double>(stolen) / steps_of_theft});
    return entry->second;
  }

  using Key = std::array<std::int64_t, 5>;

  const trace::Recording& recording_;
  trace::Replay replay_;
  trace::Timeline on_processor_;
  std::map<Key, Id> known_;
};

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (count += 8; count >= 6;) text += digits[bits >> (count -= 6) & 63];
  }
  if (count > 0) text += digits[bits << (6 - count) & 63];
  return text;
}

/// Pieces that take no tick on either clock are left out, and counted if they took any time at all.
std::string encode(const std::vector<Piece>& pieces, std::int64_t tick, std::size_t& lost) {
  std::string bytes;
  const auto put = [&](std::uint64_t number) {
    for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
    bytes += static_cast<char>(number);
  };
  Instant now{pieces[0].end[0] / tick, pieces[0].end[1] / tick};
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Instant end{std::max(pieces[i].end[0] / tick, now[0]), std::max(pieces[i].end[1] / tick, now[1])};
    if (end == now) {
      lost += pieces[i].end != pieces[i - 1].end ? 1 : 0;
      continue;
    }
    put(pieces[i].label);
    put(end[0] - now[0]);
    put(end[1] - now[1]);
    now = end;
  }
  return bytes;
}

}  // namespace

Figure timeline_figure(const trace::Recording& recording, std::size_t budget_bytes) {
  Cutter cutter(recording);
  std::vector<std::vector<Piece>> ranks;
  for (int rank = 0; rank < recording.ranks(); ++rank) ranks.push_back(cutter.cut(rank));

  Timeline timeline{.parts = parts_of_time(), .labels = std::move(cutter.labels)};
  std::size_t lost = 0;
  for (std::int64_t tick = 1; timeline.lanes.empty(); tick *= 2) {
    timeline.tick_seconds = trace::to_seconds(tick);
    lost = 0;
    std::size_t bytes = 0;
    for (int rank = 0; rank < recording.ranks() && bytes <= budget_bytes; ++rank) {
      timeline.lanes.push_back({fmt::format("rank {} on {}", rank, recording.tracks[rank].host),
                                ranks[rank][0].end[0] / tick, base64(encode(ranks[rank], tick, lost))});
      bytes += timeline.lanes.back().pieces.size();
    }
    if (bytes > budget_bytes) timeline.lanes.clear();
  }
  std::string caption =
      "Drag to zoom. A pixel that holds several things, or stolen time, shows their shares. The processor "
      "clock replays the run without sleep and stolen time.";
  if (timeline.tick_seconds > 1.5e-9)
    caption +=
        fmt::format(" Times are rounded to {}", format_seconds(timeline.tick_seconds)) +
        (lost > 0 ? fmt::format(", which hides {} shorter pieces; 'halocline export' has them all.", lost) : ".");
  return {"Timeline", caption, std::move(timeline)};
}

}  // namespace halocline::drivers::report
