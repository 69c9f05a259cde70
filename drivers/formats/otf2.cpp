#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>

#include <fmt/format.h>
#include <otf2/otf2.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>

#include "formats/trace_export.hpp"

namespace halocline::trace {
namespace {

namespace fs = std::filesystem;
using Role = Action::Role;

constexpr const char* archive_name = "traces";
constexpr OTF2_MetricRef clocks_metric = 0;

void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS)
    throw Error(fmt::format("cannot write the OTF2 archive: {}", OTF2_Error_GetDescription(code)));
}

template <class Handle>
Handle* checked(Handle* handle) {
  if (handle == nullptr) throw Error("cannot create the OTF2 archive's files");
  return handle;
}

OTF2_CollectiveOp operation_of(Pattern pattern) {
  constexpr std::array operations{OTF2_COLLECTIVE_OP_BARRIER,  OTF2_COLLECTIVE_OP_BCAST,
                                  OTF2_COLLECTIVE_OP_REDUCE,   OTF2_COLLECTIVE_OP_ALLREDUCE,
                                  OTF2_COLLECTIVE_OP_SCAN,     OTF2_COLLECTIVE_OP_GATHER,
                                  OTF2_COLLECTIVE_OP_SCATTER,  OTF2_COLLECTIVE_OP_ALLGATHER,
                                  OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_COLLECTIVE_OP_REDUCE_SCATTER};
  return operations[static_cast<std::size_t>(pattern)];
}

OTF2_RegionRole role_of(Activity activity) {
  if (activity == Activity::kernel) return OTF2_REGION_ROLE_LOOP;
  if (activity == Activity::collective) return OTF2_REGION_ROLE_COLL_OTHER;
  if (activity == Activity::other) return OTF2_REGION_ROLE_FUNCTION;
  return is_call(activity) ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_CODE;
}

/// Ranks are locations, and each has its two other clocks as metrics.
class Otf2Writer {
 public:
  Otf2Writer(const Recording& recording, const Timeline& timeline, const fs::path& folder)
      : recording_(recording),
        timeline_(timeline),
        archive_(checked(OTF2_Archive_Open(folder.c_str(), archive_name, OTF2_FILEMODE_WRITE,
                                           OTF2_CHUNK_SIZE_EVENTS_DEFAULT, OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT,
                                           OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
                 OTF2_Archive_Close) {
    for (const std::vector<int>& group : recording.groups) {
      std::map<int, Id>& places = places_.emplace_back();
      for (const int rank : group) places.emplace(rank, places.size());
    }
  }

  void write() {
    static constexpr OTF2_FlushCallbacks always_flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive* const archive = archive_.get();
    check(OTF2_Archive_SetFlushCallbacks(archive, &always_flush, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetCreator(archive, "halocline"));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (rank_ = 0; rank_ < recording_.ranks(); ++rank_) {
      write_events();
      check(OTF2_Archive_CloseDefWriter(archive, checked(OTF2_Archive_GetDefWriter(archive, rank_))));
    }
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_CloseDefFiles(archive));

    definitions_ = checked(OTF2_Archive_GetGlobalDefWriter(archive));
    check(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, 0, end_of(timeline_) + 1,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    define_locations();
    define_regions();
    define_communicators();
    check(OTF2_Archive_Close(archive_.release()));
  }

 private:
  /// Of a rank in a communicator.
  [[nodiscard]] Id place(Id group, int rank) const {
    const auto found = places_[group].find(rank);
    return found != places_[group].end() ? found->second : OTF2_UNDEFINED_UINT32;
  }

  /// What a rank sends and receives, with its part for itself.
  static std::pair<std::int64_t, std::int64_t> bytes_of(const Meeting& meeting, const Side& side) {
    const std::int64_t own = meeting.parts[&side - meeting.sides.data()];
    const std::int64_t all = std::reduce(meeting.parts.begin(), meeting.parts.end());
    const std::int64_t ranks = std::ssize(meeting.sides);
    const std::int64_t at_root = side.rank == meeting.root ? all : 0;
    switch (meeting.pattern) {
      case Pattern::broadcast:
      case Pattern::scatter:
        return {at_root, own};
      case Pattern::reduce:
      case Pattern::gather:
        return {own, at_root};
      case Pattern::reduce_scatter:
        return {all, own * ranks};
      case Pattern::scan:
        return {own, own};
      default:
        return {own * ranks, all};
    }
  }

  OTF2_ErrorCode write_meeting(const Action& action, Id call, OTF2_TimeStamp time) {
    const Meeting& meeting = recording_.meetings[action.subject];
    const Side& side = *meeting.side_of(rank_);
    const bool blocks = side.posted == side.completed;
    const std::uint64_t request = 2 * recording_.messages.size() + action.subject;
    if (call == side.posted && !action.waits()) {
      return blocks ? OTF2_EvtWriter_MpiCollectiveBegin(events_, nullptr, time)
                    : OTF2_EvtWriter_NonBlockingCollectiveRequest(events_, nullptr, time, request);
    }
    const OTF2_CollectiveOp operation = operation_of(meeting.pattern);
    const Id root = place(meeting.group, meeting.root);
    const auto [sent, received] = bytes_of(meeting, side);
    return blocks
               ? OTF2_EvtWriter_MpiCollectiveEnd(events_, nullptr, time, operation, meeting.group, root, sent, received)
               : OTF2_EvtWriter_NonBlockingCollectiveComplete(events_, nullptr, time, operation, meeting.group, root,
                                                              sent, received, request);
  }

  OTF2_ErrorCode write_message(const Action& action, OTF2_TimeStamp time) {
    const Message& message = recording_.messages[action.subject];
    if (message.way == Way::one_sided) return OTF2_SUCCESS;  // as a send, it would lack its receive
    const bool sends = action.is_sender();
    const Side& own = sends ? message.from : message.to;
    const Id peer = place(message.group, (sends ? message.to : message.from).rank);
    const std::uint64_t request = 2 * std::uint64_t{action.subject} + (sends ? 0 : 1);
    const auto tag = static_cast<std::uint32_t>(message.tag);
    if (own.posted == own.completed || (sends && own.completed == none)) {
      if (action.role != Role::send && action.role != Role::received) return OTF2_SUCCESS;
      return (sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(events_, nullptr, time, peer, message.group, tag,
                                                                       message.bytes);
    }
    if (action.role == Role::receive) return OTF2_EvtWriter_MpiIrecvRequest(events_, nullptr, time, request);
    if (action.role == Role::sent) return OTF2_EvtWriter_MpiIsendComplete(events_, nullptr, time, request);
    if (action.role == Role::probe) return OTF2_SUCCESS;
    return (sends ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(events_, nullptr, time, peer, message.group, tag,
                                                                       message.bytes, request);
  }

  void write_events() {
    const Track& track = recording_.tracks[rank_];
    events_ = checked(OTF2_Archive_GetEvtWriter(archive_.get(), rank_));
    for (std::size_t at = 0; const auto& [times, call, enters] : track.marks) {
      const auto time = static_cast<OTF2_TimeStamp>(timeline_[rank_][at++]);
      const Span& span = track.spans[call];
      const Id region = regions_.try_emplace({span.activity, span.name}, regions_.size()).first->second;
      const auto write_actions = [&] {
        for (const Action& action : track.actions_of(call)) {
          if (action.waits() == enters) continue;
          check(action.is_meeting() ? write_meeting(action, call, time) : write_message(action, time));
        }
      };
      constexpr std::array<OTF2_Type, 2> types{OTF2_TYPE_INT64, OTF2_TYPE_INT64};
      const std::array<OTF2_MetricValue, 2> clocks{{{.signed_int = times.processor}, {.signed_int = times.stolen}}};
      if (!enters) write_actions();
      check(OTF2_EvtWriter_Metric(events_, nullptr, time, clocks_metric, types.size(), types.data(), clocks.data()));
      check((enters ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(events_, nullptr, time, region));
      if (enters) write_actions();
    }
    check(OTF2_EvtWriter_GetNumberOfEvents(events_, &event_counts_.emplace_back()));
    check(OTF2_Archive_CloseEvtWriter(archive_.get(), events_));
  }

  OTF2_StringRef string(const std::string& text) {
    const auto [entry, fresh] = strings_.try_emplace(text, strings_.size());
    if (fresh) check(OTF2_GlobalDefWriter_WriteString(definitions_, entry->second, text.c_str()));
    return entry->second;
  }

  void define_locations() {
    const auto define_node = [&](Id self, const std::string& name, const char* kind, Id parent) {
      check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, self, string(name), string(kind), parent));
    };
    define_node(0, "cluster", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (int rank = 0, nodes = 0; rank < recording_.ranks(); ++rank) {
      const int node = recording_.placement[rank].node;
      if (node == nodes) define_node(++nodes, recording_.tracks[rank].host, "node", 0);
      const OTF2_StringRef name = string(fmt::format("rank {}", rank));
      check(OTF2_GlobalDefWriter_WriteLocationGroup(definitions_, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                    node + 1, OTF2_UNDEFINED_LOCATION_GROUP));
      check(OTF2_GlobalDefWriter_WriteLocation(definitions_, rank, name, OTF2_LOCATION_TYPE_CPU_THREAD,
                                               event_counts_[rank], rank));
    }
    constexpr std::array<OTF2_MetricMemberRef, 2> members{0, 1};
    for (const OTF2_MetricMemberRef member : members) {
      const OTF2_StringRef name = string(member == 0 ? "processor time" : "stolen time");
      check(OTF2_GlobalDefWriter_WriteMetricMember(definitions_, member, name, name, OTF2_METRIC_TYPE_RUSAGE,
                                                   OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_INT64, OTF2_BASE_DECIMAL,
                                                   -9, string("s")));
    }
    check(OTF2_GlobalDefWriter_WriteMetricClass(definitions_, clocks_metric, members.size(), members.data(),
                                                OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU));
  }

  void define_regions() {
    std::vector<Span> in_order(regions_.size());
    for (const auto& [key, region] : regions_) in_order[region] = {.activity = key.first, .name = key.second};
    for (Id region = 0; const Span& span : in_order) {
      const OTF2_StringRef name = string(recording_.label(span));
      check(OTF2_GlobalDefWriter_WriteRegion(definitions_, region++, name, name,
                                             string(std::string(name_of(span.activity))), role_of(span.activity),
                                             is_call(span.activity) ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                             OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0));
    }
  }

  void define_communicators() {
    const auto define_group = [&](Id self, OTF2_GroupType type, const std::vector<std::uint64_t>& ranks) {
      check(OTF2_GlobalDefWriter_WriteGroup(definitions_, self, string(""), type, OTF2_PARADIGM_MPI,
                                            OTF2_GROUP_FLAG_NONE, ranks.size(), ranks.data()));
    };
    std::vector<std::uint64_t> all(recording_.ranks());
    std::iota(all.begin(), all.end(), 0);
    define_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, all);
    for (Id comm = 0; comm < recording_.groups.size(); ++comm) {
      define_group(comm + 1, OTF2_GROUP_TYPE_COMM_GROUP,
                   {recording_.groups[comm].begin(), recording_.groups[comm].end()});
      check(OTF2_GlobalDefWriter_WriteComm(definitions_, comm, string(fmt::format("communicator {}", comm)), comm + 1,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
  }

  const Recording& recording_;
  const Timeline& timeline_;
  std::unique_ptr<OTF2_Archive, OTF2_ErrorCode (*)(OTF2_Archive*)> archive_;
  std::vector<std::map<int, Id>> places_;  // by group and rank
  std::map<std::pair<Activity, Id>, Id> regions_;
  std::map<std::string, OTF2_StringRef> strings_;
  std::vector<std::uint64_t> event_counts_;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  // Of the rank in hand:
  int rank_ = 0;
  OTF2_EvtWriter* events_ = nullptr;
};

/// A folder inside `parent` that goes with all that is left in it.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent) : path((parent / ".otf2-XXXXXX").string()) {
    if (mkdtemp(path.data()) == nullptr)
      reject("{}: cannot write: {}", parent.string(), std::generic_category().message(errno));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::string path;
};

}  // namespace

void write_otf2(const Recording& recording, const Timeline& timeline, const fs::path& folder) {
  const std::string name = archive_name;
  const std::array parts{name, name + ".def", name + ".otf2"};
  create_folder(folder);
  for (const std::string& part : parts) {
    if (fs::exists(folder / part) && !fs::exists(folder / parts.back()))
      reject("{}: it is in the way of the archive", (folder / part).string());
  }

  OTF2_Error_RegisterCallback(
      [](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*, va_list) { return code; },
      nullptr);  // it would print each failure, and at every level
  const Scratch scratch(folder);
  const fs::path fresh = fs::path(scratch.path) / "new";
  Otf2Writer(recording, timeline, fresh).write();
  for (const std::string& part : parts) {
    if (fs::exists(folder / part)) fs::rename(folder / part, fs::path(scratch.path) / part);
    fs::rename(fresh / part, folder / part);
  }
}

}  // namespace halocline::trace
