#pragma once

// What the reader and the writer of app files share.

#include <array>
#include <string_view>

#include <halocline/mpi_models/schedule.hpp>

namespace halocline::drivers {

inline constexpr std::string_view app_format = "halocline-app/1";

struct CollectiveKey {
  std::string_view key;
  op::Collective::Kind kind;
  bool of_messages = false;
};

inline constexpr std::array<CollectiveKey, 7> collective_keys{{{"allreduce", op::Collective::Kind::all_reduce},
                                                               {"broadcast", op::Collective::Kind::broadcast},
                                                               {"gather", op::Collective::Kind::gather},
                                                               {"gatherv", op::Collective::Kind::gather, true},
                                                               {"allgather", op::Collective::Kind::all_gather},
                                                               {"alltoall", op::Collective::Kind::all_to_all},
                                                               {"alltoallv", op::Collective::Kind::all_to_all, true}}};

}  // namespace halocline::drivers
