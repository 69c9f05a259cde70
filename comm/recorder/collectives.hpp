#pragma once

// Collectives, whether they block or not or are persistent, and the calls that make communicators.

#include "intercept.hpp"
#include "runtime/detail/mpi_identity.hpp"

namespace halocline::recorder::handlers {

using Data = const void*;
using Count = std::int64_t;
using Type = MPI_Datatype;

/// `describe` takes the group and the `count` arguments before the communicator, and returns the rank's transfers.
/// After it comes nothing, a request, or an info and a persistent request.
template <std::size_t count, class Describe>
constexpr auto collective(Describe describe) {
  return [=](Recorder& recorder, const char* name, auto real, auto... arguments) {
    const Call call(recorder, Activity::collective, name);
    const int code = real(arguments...);
    if (code != MPI_SUCCESS) return code;
    const std::tuple all(arguments...);
    const MPI_Comm comm = std::get<count>(all);
    const Group& group = *recorder.group_of(comm);
    if (group.inter) {
      recorder.count_unmodelled(name + std::string(" on an intercommunicator"));
      return code;
    }
    Transfers transfers = [&]<std::size_t... i>(std::index_sequence<i...>) {
      return describe(group, std::get<i>(all)...);
    }(std::make_index_sequence<count>());
    if constexpr (sizeof...(arguments) == count + 1) {
      recorder.start(comm, std::move(transfers));
    } else if constexpr (sizeof...(arguments) == count + 2) {
      recorder.start(comm, std::move(transfers), last_of(arguments...));
    } else {
      static_assert(sizeof...(arguments) == count + 3);
      recorder.prepare(comm, std::move(transfers), *last_of(arguments...));
    }
    return code;
  };
}

inline Transfers part(Pattern pattern, std::int64_t bytes = 0, int root = MPI_ANY_SOURCE) {
  return {{.kind = Kind::collective, .pattern = pattern, .peer = root, .bytes = bytes}};
}

constexpr auto combine(Pattern pattern) {
  return collective<5>(
      [=](const Group&, Data, Data, Count count, Type type, MPI_Op) { return part(pattern, bytes_in(count, type)); });
}

constexpr auto to_all(Pattern pattern) {
  return collective<6>([=](const Group&, Data, Count, Type, Data, Count count, Type type) {
    return part(pattern, bytes_in(count, type));
  });
}

inline constexpr auto all_reduce = combine(Pattern::all_reduce);
inline constexpr auto scan = combine(Pattern::scan);
inline constexpr auto reduce_scatter_block = combine(Pattern::reduce_scatter);
inline constexpr auto all_gather = to_all(Pattern::all_gather);
inline constexpr auto all_to_all = to_all(Pattern::all_to_all);
inline constexpr auto barrier = collective<0>([](const Group&) { return part(Pattern::barrier); });

inline constexpr auto broadcast = collective<4>([](const Group&, Data, Count count, Type type, int root) {
  return part(Pattern::broadcast, bytes_in(count, type), root);
});

inline constexpr auto reduce = collective<6>([](const Group&, Data, Data, Count count, Type type, MPI_Op, int root) {
  return part(Pattern::reduce, bytes_in(count, type), root);
});

inline constexpr auto reduce_scatter =
    collective<5>([](const Group& group, Data, Data, auto counts, Type type, MPI_Op) {
      return part(Pattern::reduce_scatter, bytes_in(counts[group.rank], type));
    });

inline constexpr auto gather =
    collective<7>([](const Group&, Data from, Count count, Type type, Data, Count each, Type each_type, int root) {
      return part(Pattern::gather, from == MPI_IN_PLACE ? bytes_in(each, each_type) : bytes_in(count, type), root);
    });

inline constexpr auto scatter =
    collective<7>([](const Group&, Data, Count each, Type each_type, Data to, Count count, Type type, int root) {
      return part(Pattern::scatter, to == MPI_IN_PLACE ? bytes_in(each, each_type) : bytes_in(count, type), root);
    });

inline constexpr auto all_gather_v =
    collective<7>([](const Group& group, Data, Count, Type, Data, auto counts, auto, Type type) {
      return part(Pattern::all_gather, bytes_in(counts[group.rank], type));
    });

/// A collective with a count for each rank often joins only a few, so it is recorded as its messages. So is one among
/// neighbours.
class Messages {
 public:
  explicit Messages(const Group& group) : group_(group) {}

  Messages& one(Kind kind, int peer, Count count, Type type) {
    const std::int64_t bytes = peer == group_.rank || peer == MPI_PROC_NULL ? 0 : bytes_in(count, type);
    if (bytes > 0) transfers_.push_back({.kind = kind, .peer = peer, .tag = trace::collective_tag, .bytes = bytes});
    return *this;
  }

  /// `counts` and `types` are each an array, or one value for all.
  Messages& with_all(Kind kind, auto counts, auto types) {
    for (int peer = 0; peer < std::ssize(group_.peers); ++peer)
      one(kind, peer, item<Count>(counts, peer), item<Type>(types, peer));
    return *this;
  }

  Messages& with_neighbours(Kind kind, auto counts, auto types) {
    for (int i = 0; const int peer : kind == Kind::send ? group_.destinations : group_.sources) {
      one(kind, peer, item<Count>(counts, i), item<Type>(types, i));
      ++i;
    }
    return *this;
  }

  Transfers take() { return std::move(transfers_); }

 private:
  template <class Item>
  static Item item(auto given, int index) {
    if constexpr (std::is_convertible_v<decltype(given), Item>) {
      return given;
    } else {
      return given[index];
    }
  }

  const Group& group_;
  Transfers transfers_;
};

inline constexpr auto all_to_all_v = collective<8>(
    [](const Group& group, Data from, auto sent, auto, auto sent_types, Data, auto received, auto, auto types) {
      const bool in_place = from == MPI_IN_PLACE;
      return Messages(group)
          .with_all(Kind::receive, received, types)
          .with_all(Kind::send, in_place ? received : sent, in_place ? types : sent_types)
          .take();
    });

inline constexpr auto gather_v = collective<8>(
    [](const Group& group, Data, Count count, Type type, Data, auto each, auto, Type each_type, int root) {
      return group.rank == root ? Messages(group).with_all(Kind::receive, each, each_type).take()
                                : Messages(group).one(Kind::send, root, count, type).take();
    });

inline constexpr auto scatter_v = collective<8>(
    [](const Group& group, Data, auto each, auto, Type each_type, Data, Count count, Type type, int root) {
      return group.rank == root ? Messages(group).with_all(Kind::send, each, each_type).take()
                                : Messages(group).one(Kind::receive, root, count, type).take();
    });

inline constexpr auto among_neighbours = [](const Group& group, auto sent, auto sent_types, auto received, auto types) {
  return Messages(group)
      .with_neighbours(Kind::receive, received, types)
      .with_neighbours(Kind::send, sent, sent_types)
      .take();
};

inline constexpr auto to_neighbours =
    collective<6>([](const Group& group, Data, Count sent, Type sent_type, Data, Count received, Type type) {
      return among_neighbours(group, sent, sent_type, received, type);
    });

inline constexpr auto gather_neighbours_v =
    collective<7>([](const Group& group, Data, Count sent, Type sent_type, Data, auto received, auto, Type type) {
      return among_neighbours(group, sent, sent_type, received, type);
    });

inline constexpr auto to_neighbours_v =
    collective<8>([](const Group& group, Data, auto sent, auto, auto sent_types, Data, auto received, auto,
                     auto types) { return among_neighbours(group, sent, sent_types, received, types); });

/// For a call on all ranks of its first argument, whose last is the new communicator.
inline constexpr auto birth = observed(Activity::collective, [](Recorder& recorder, MPI_Comm parent, auto... rest) {
  const MPI_Comm child = *last_of(rest...);
  Group& group = *recorder.group_of(parent);
  if (!group.inter) recorder.start(parent, part(Pattern::barrier));
  const std::uint64_t instance = detail::mpi::child_instance(group.instance, ++group.births);
  if (child != MPI_COMM_NULL) recorder.adopt(child, instance);
});

/// The communicator may not be touched until the call is complete.
inline constexpr auto early_birth =
    observed(Activity::collective, [](Recorder& recorder, MPI_Comm parent, auto... rest) {
      Group& group = *recorder.group_of(parent);
      if (!group.inter) recorder.start(parent, part(Pattern::barrier), last_of(rest...));
      recorder.unborn[*last_of<1>(rest...)] = detail::mpi::child_instance(group.instance, ++group.births);
    });

/// For a call on the ranks of its last argument, the new communicator, which only those ranks tell apart.
inline constexpr auto own_birth = observed(Activity::collective, [](Recorder& recorder, auto... arguments) {
  const MPI_Comm child = *last_of(arguments...);
  if (child == MPI_COMM_NULL) return;
  recorder.adopt_by_ranks(child);
  recorder.start(child, part(Pattern::barrier));
});

}  // namespace halocline::recorder::handlers
