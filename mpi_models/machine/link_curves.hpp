#pragma once

#include <array>

#include <halocline/mpi_models/machine.hpp>

namespace halocline {

struct LinkCurve {
  const char* key;  ///< In a machine file.
  std::optional<Curve> Link::* member;
};

/// The curves that a link may have beside its ping-pong.
inline constexpr std::array<LinkCurve, 7> link_curves{{{"exchange", &Link::exchange},
                                                       {"overhead", &Link::overhead},
                                                       {"message_stream", &Link::stream},
                                                       {"node_link", &Link::node_link},
                                                       {"mpi_allreduce", &Link::all_reduce},
                                                       {"mpi_bcast", &Link::broadcast},
                                                       {"mpi_gather", &Link::gather}}};

}  // namespace halocline
