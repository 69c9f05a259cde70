#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {
namespace {

constexpr PerMechanism<std::string_view> names{{"window", "shared", "cross-socket", "loopback", "network"}};

}  // namespace

std::string_view name_of(Mechanism mechanism) { return names[mechanism]; }

std::string_view name_of(Transport transport) { return transport == Transport::window ? "window" : "message"; }

Mechanism parse_mechanism(std::string_view name) {
  for (const Mechanism mechanism : all_mechanisms) {
    if (names[mechanism] == name) return mechanism;
  }
  throw InputError(fmt::format("'{}' is not a mechanism; use one of {}", name, fmt::join(names.values, ", ")));
}

}  // namespace halocline
