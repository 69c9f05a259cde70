// Collectives, blocking or not, and the calls that make communicators.

#include "intercept.hpp"
#include "runtime/detail/mpi_identity.hpp"

namespace halocline::recorder {
namespace {

/// One rank's part in a collective.
struct Part {
  Pattern pattern;
  std::int64_t bytes = 0;
  int root = MPI_ANY_SOURCE;
};

/// What follows the communicator: nothing, or the request of a call that does not block.
constexpr MPI_Request* request_in(MPI_Comm) { return nullptr; }
constexpr MPI_Request* request_in(MPI_Comm, MPI_Request* request) { return request; }

/// Calls act(group, request, the arguments before the communicator...), of which there are `count`.
template <std::size_t count, class Act>
constexpr auto on_group(Act act) {
  return [=](Recorder& recorder, const char* name, auto real, auto... arguments) {
    const std::tuple all(arguments...);
    const auto note = [&]<std::size_t... i, std::size_t... j>(std::index_sequence<i...>, std::index_sequence<j...>) {
      const std::shared_ptr<Group>& group = recorder.group_of(std::get<count>(all));
      if (group->inter) return recorder.count_unmodelled(name + std::string(" on an intercommunicator"));
      act(recorder, group, request_in(std::get<count + j>(all)...), std::get<i>(all)...);
    };
    const Call call(recorder, Activity::collective, name);
    const int code = real(arguments...);
    if (code == MPI_SUCCESS)
      note(std::make_index_sequence<count>(), std::make_index_sequence<sizeof...(arguments) - count>());
    return code;
  };
}

/// `describe` takes the group, and the arguments before the communicator.
template <class... Arguments>
constexpr auto collective(Part (*describe)(const Group&, Arguments...)) {
  return on_group<sizeof...(Arguments)>([=](Recorder& recorder, const std::shared_ptr<Group>& group,
                                            const MPI_Request* request, Arguments... arguments) {
    const Part part = describe(*group, arguments...);
    recorder.start({group, {.kind = Kind::collective, .pattern = part.pattern, .peer = part.root, .bytes = part.bytes}},
                   request);
  });
}

using Data = const void*;
using Counts = const int*;
using Type = MPI_Datatype;

Part barrier(const Group&) { return {Pattern::barrier}; }

Part broadcast(const Group&, Data, int count, Type type, int root) {
  return {Pattern::broadcast, bytes_in(count, type), root};
}

Part reduce(const Group&, Data, Data, int count, Type type, MPI_Op, int root) {
  return {Pattern::reduce, bytes_in(count, type), root};
}

template <Pattern pattern>
Part combine(const Group&, Data, Data, int count, Type type, MPI_Op) {
  return {pattern, bytes_in(count, type)};
}

Part reduce_scatter(const Group& group, Data, Data, Counts counts, Type type, MPI_Op) {
  return {Pattern::reduce_scatter, bytes_in(counts[group.rank], type)};
}

Part gather(const Group&, Data from, int count, Type type, Data, int each, Type each_type, int root) {
  return {Pattern::gather, from == MPI_IN_PLACE ? bytes_in(each, each_type) : bytes_in(count, type), root};
}

Part scatter(const Group&, Data, int each, Type each_type, Data to, int count, Type type, int root) {
  return {Pattern::scatter, to == MPI_IN_PLACE ? bytes_in(each, each_type) : bytes_in(count, type), root};
}

template <Pattern pattern>
Part to_all(const Group&, Data, int, Type, Data, int count, Type type) {
  return {pattern, bytes_in(count, type)};
}

Part all_gather_v(const Group& group, Data, int, Type, Data, Counts counts, Counts, Type type) {
  return {Pattern::all_gather, bytes_in(counts[group.rank], type)};
}

Type type_for(Type type, int /*peer*/) { return type; }
Type type_for(const Type* types, int peer) { return types[peer]; }

/// A collective with a count for each rank often joins only a few, so it is recorded as its messages.
class Uneven {
 public:
  Uneven(Recorder& recorder, const std::shared_ptr<Group>& group, const MPI_Request* request)
      : recorder_(recorder),
        group_(*group),
        request_(request != nullptr ? recorder.log.new_request() : Transfer::blocking) {
    if (request != nullptr) recorder.keep({group, {.kind = Kind::collective, .request = request_}}, *request);
  }

  void add(Kind kind, int peer, int count, Type type) const {
    constexpr int own_tag = -100;
    const std::int64_t bytes = peer == group_.rank ? 0 : bytes_in(count, type);
    if (bytes > 0)
      recorder_.add(group_, {.kind = kind, .peer = peer, .tag = own_tag, .bytes = bytes, .request = request_});
  }

  template <class Types>
  void add_all(Kind kind, Counts counts, Types types) const {
    for (int peer = 0; peer < std::ssize(group_.peers); ++peer) add(kind, peer, counts[peer], type_for(types, peer));
  }

 private:
  Recorder& recorder_;
  const Group& group_;
  std::uint64_t request_;
};

using Shared = const std::shared_ptr<Group>&;

constexpr auto all_to_all_v =
    on_group<8>([](Recorder& recorder, Shared group, const MPI_Request* request, Data from, Counts sent, Counts,
                   auto sent_types, Data, Counts received, Counts, auto received_types) {
      const Uneven call(recorder, group, request);
      call.add_all(Kind::receive, received, received_types);
      from == MPI_IN_PLACE ? call.add_all(Kind::send, received, received_types)
                           : call.add_all(Kind::send, sent, sent_types);
    });

constexpr auto gather_v = on_group<8>([](Recorder& recorder, Shared group, const MPI_Request* request, Data, int count,
                                         Type type, Data, Counts each, Counts, Type each_type, int root) {
  const Uneven call(recorder, group, request);
  group->rank == root ? call.add_all(Kind::receive, each, each_type) : call.add(Kind::send, root, count, type);
});

constexpr auto scatter_v = on_group<8>([](Recorder& recorder, Shared group, const MPI_Request* request, Data,
                                          Counts each, Counts, Type each_type, Data, int count, Type type, int root) {
  const Uneven call(recorder, group, request);
  group->rank == root ? call.add_all(Kind::send, each, each_type) : call.add(Kind::receive, root, count, type);
});

/// For a call on all ranks of its first argument, whose last is the new communicator.
constexpr auto birth = observed(Activity::collective, [](Recorder& recorder, MPI_Comm parent, auto... rest) {
  const MPI_Comm child = *std::get<sizeof...(rest) - 1>(std::tuple(rest...));
  Group& group = *recorder.group_of(parent);
  if (!group.inter) recorder.add(group, {.kind = Kind::collective, .peer = MPI_ANY_SOURCE});
  const std::uint64_t instance = detail::mpi::child_instance(group.instance, ++group.births);
  if (child != MPI_COMM_NULL) recorder.adopt(child, instance);
});

/// The communicator may not be touched until the call is complete.
constexpr auto early_birth =
    observed(Activity::other, [](Recorder& recorder, MPI_Comm parent, MPI_Comm* child, MPI_Request*) {
      Group& group = *recorder.group_of(parent);
      recorder.unborn[*child] = detail::mpi::child_instance(group.instance, ++group.births);
      recorder.count_unmodelled("MPI_Comm_idup");
    });

/// For a call on the ranks of its last argument, the new communicator.
constexpr auto own_birth = observed(Activity::collective, [](Recorder& recorder, auto... arguments) {
  const MPI_Comm child = *std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
  if (child == MPI_COMM_NULL) return;
  recorder.adopt_by_ranks(child);
  recorder.add(*recorder.group_of(child), {.kind = Kind::collective, .peer = MPI_ANY_SOURCE});
});

}  // namespace
}  // namespace halocline::recorder

using namespace halocline::recorder;  // NOLINT(google-build-using-namespace)

#define HALOCLINE_COLLECTIVE(name, early_name, arity, early_arity, handler) \
  HALOCLINE_INTERCEPT(name, arity, handler);                                \
  HALOCLINE_INTERCEPT(early_name, early_arity, handler)

HALOCLINE_COLLECTIVE(Barrier, Ibarrier, 1, 2, collective(barrier));
HALOCLINE_COLLECTIVE(Bcast, Ibcast, 5, 6, collective(broadcast));
HALOCLINE_COLLECTIVE(Reduce, Ireduce, 7, 8, collective(reduce));
HALOCLINE_COLLECTIVE(Allreduce, Iallreduce, 6, 7, collective(combine<Pattern::all_reduce>));
HALOCLINE_COLLECTIVE(Scan, Iscan, 6, 7, collective(combine<Pattern::scan>));
HALOCLINE_COLLECTIVE(Exscan, Iexscan, 6, 7, collective(combine<Pattern::scan>));
HALOCLINE_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 6, 7, collective(combine<Pattern::reduce_scatter>));
HALOCLINE_COLLECTIVE(Reduce_scatter, Ireduce_scatter, 6, 7, collective(reduce_scatter));
HALOCLINE_COLLECTIVE(Gather, Igather, 8, 9, collective(gather));
HALOCLINE_COLLECTIVE(Gatherv, Igatherv, 9, 10, gather_v);
HALOCLINE_COLLECTIVE(Scatter, Iscatter, 8, 9, collective(scatter));
HALOCLINE_COLLECTIVE(Scatterv, Iscatterv, 9, 10, scatter_v);
HALOCLINE_COLLECTIVE(Allgather, Iallgather, 7, 8, collective(to_all<Pattern::all_gather>));
HALOCLINE_COLLECTIVE(Allgatherv, Iallgatherv, 8, 9, collective(all_gather_v));
HALOCLINE_COLLECTIVE(Alltoall, Ialltoall, 7, 8, collective(to_all<Pattern::all_to_all>));
HALOCLINE_COLLECTIVE(Alltoallv, Ialltoallv, 9, 10, all_to_all_v);
HALOCLINE_COLLECTIVE(Alltoallw, Ialltoallw, 9, 10, all_to_all_v);

// Communicators that are made in any other way are told apart by their ranks alone.
HALOCLINE_INTERCEPT(Comm_dup, 2, birth);
HALOCLINE_INTERCEPT(Comm_dup_with_info, 3, birth);
HALOCLINE_INTERCEPT(Comm_create, 3, birth);
HALOCLINE_INTERCEPT(Comm_split, 4, birth);
HALOCLINE_INTERCEPT(Comm_split_type, 5, birth);
HALOCLINE_INTERCEPT(Cart_create, 6, birth);
HALOCLINE_INTERCEPT(Cart_sub, 3, birth);
HALOCLINE_INTERCEPT(Graph_create, 6, birth);
HALOCLINE_INTERCEPT(Dist_graph_create, 9, birth);
HALOCLINE_INTERCEPT(Dist_graph_create_adjacent, 10, birth);
HALOCLINE_INTERCEPT(Intercomm_merge, 3, birth);
HALOCLINE_INTERCEPT(Comm_idup, 3, early_birth);
HALOCLINE_INTERCEPT(Comm_create_group, 4, own_birth);
HALOCLINE_INTERCEPT(Intercomm_create, 6, own_birth);
