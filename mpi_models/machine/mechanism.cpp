#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {
namespace {

constexpr PerMechanism<std::string_view> names{{"window", "shared", "cross-socket", "loopback", "network"}};

}  // namespace

std::string_view name_of(Mechanism mechanism) { return names[mechanism]; }

std::string_view name_of(Transport transport) {
  constexpr std::array<std::string_view, 3> transports{"window", "message", "auto"};
  return transports[static_cast<std::size_t>(transport)];
}

Mechanism parse_mechanism(std::string_view name) {
  for (const Mechanism mechanism : all_mechanisms) {
    if (names[mechanism] == name) return mechanism;
  }
  reject("'{}' is not a mechanism; use one of {}", name, fmt::join(names.values, ", "));
}

}  // namespace halocline
