#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

#include "detail/rank_file.hpp"

namespace halocline::trace {
namespace {

namespace fs = std::filesystem;

/// Numbers values in the order in which they first come.
template <class Key>
Id number_of(const Key& key, std::map<Key, Id>& known) {
  return known.try_emplace(key, static_cast<Id>(known.size())).first->second;
}

/// Puts the wall times on rank 0's clock, which may also run at another rate.
void align(Track& track, const Alignment& before, const Alignment& after) {
  constexpr double most_drift = 0.01;  // of any real clock
  const auto apart = static_cast<double>(after.wall - before.wall);
  const double slope = apart > 0 ? static_cast<double>(after.offset - before.offset) / apart : 0;
  const double drift = std::clamp(slope, -most_drift, most_drift);
  const Times start = track.marks.front().times;
  for (Mark& mark : track.marks) {
    const std::int64_t wall = mark.times.wall;
    mark.times = mark.times - start;
    mark.times.wall = wall + before.offset + std::llround(drift * static_cast<double>(wall - before.wall));
  }
}

class Assembler {
 public:
  void add(RankFile file) {
    if (recording_.tracks.empty()) {
      recording_.program = file.program;
      recording_.emulated = file.emulated;
    }
    file.seat.node = static_cast<int>(number_of(file.seat.node, nodes_));
    recording_.placement.push_back(file.seat);
    for (const auto& [name, calls] : file.unmodelled) recording_.unmodelled[name] += calls;
    for (const auto& alignment : file.alignments)
      recording_.clock_error = std::max(recording_.clock_error, alignment.error);
    align(file.track, file.alignments.front(), file.alignments.back());

    std::vector<Id> names;
    for (const std::string& name : file.names) {
      names.push_back(number_of(name, names_));
      if (names.back() == recording_.names.size()) recording_.names.push_back(name);
    }
    for (Span& span : file.track.spans) {
      if (span.activity != Activity::task) span.name = names[span.name];
    }
    std::vector<Id> groups;
    for (const RankFile::Group& group : file.groups) {
      groups.push_back(number_of(group, groups_));
      if (groups.back() == recording_.groups.size()) recording_.groups.push_back(group.ranks);
    }
    for (Posting& posting : file.postings) posting.transfer.group = groups[posting.transfer.group];
    postings_.push_back(std::move(file.postings));
    recording_.tracks.push_back(std::move(file.track));
  }

  Recording finish() && {
    std::int64_t start = std::numeric_limits<std::int64_t>::max();
    for (const Track& track : recording_.tracks) start = std::min(start, track.begin(0).wall);
    for (Track& track : recording_.tracks) {
      for (Mark& mark : track.marks) mark.times.wall -= start;
    }
    match(postings_, recording_);
    return std::move(recording_);
  }

 private:
  Recording recording_;
  std::vector<std::vector<Posting>> postings_;
  std::map<int, Id> nodes_;
  std::map<std::string, Id> names_;
  std::map<RankFile::Group, Id> groups_;
};

}  // namespace

std::string_view name_of(Activity activity) {
  constexpr std::array names{"run", "region", "kernel", "task", "send", "receive", "wait", "collective", "other"};
  return names[static_cast<std::size_t>(activity)];
}

std::string Recording::label(const Span& span) const {
  return span.activity == Activity::task ? fmt::format("task {}", span.name) : names[span.name];
}

std::vector<std::string> Recording::gaps() const {
  std::vector<std::string> list;
  std::vector<std::string> calls;
  for (const auto& [name, count] : unmodelled) calls.push_back(fmt::format("{} ({})", name, count));
  if (!calls.empty()) list.push_back(fmt::format("calls that are not modelled: {}", fmt::join(calls, ", ")));
  if (unmatched > 0)
    list.push_back(fmt::format(
        "{} transfer(s) whose other side was not recorded; later messages between those ranks may be paired wrongly",
        unmatched));
  return list;
}

Recording read_recording(const fs::path& folder) {
  if (std::error_code unreadable; !fs::is_directory(folder, unreadable))
    reject("{}: {}", folder.string(), unreadable ? unreadable.message() : "a trace is a folder, and this is a file");
  Assembler assembler;
  std::string run;
  for (int rank = 0, ranks = 1; rank < ranks; ++rank) {
    const fs::path path = folder / file_name(rank);
    if (std::error_code unreadable; !fs::exists(path, unreadable) && !unreadable) {
      throw InputError(rank == 0 ? fmt::format("{}: there is no {}; 'run --trace' and 'record' make traces",
                                               folder.string(), path.filename().string())
                                 : fmt::format("{}: it is missing from a trace of {} ranks; if the nodes share no "
                                               "file system, copy their files into one folder",
                                               path.string(), ranks));
    }
    RankFile file = read_rank_file(path);
    if (rank == 0) std::tie(run, ranks) = std::tie(file.run, file.ranks);
    if (file.run != run || file.ranks != ranks) reject("{}: it is from another run than rank 0's file", path.string());
    if (file.rank != rank) reject("{}: it holds rank {}", path.string(), file.rank);
    assembler.add(std::move(file));
  }
  return std::move(assembler).finish();
}

}  // namespace halocline::trace
