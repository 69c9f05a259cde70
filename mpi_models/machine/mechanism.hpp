#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace halocline {

/// What carries bytes from one rank to another.
enum class Mechanism : std::uint8_t {
  window,        ///< Our own loads and stores in an MPI-3 shared window.
  shared,        ///< MPI messages inside a node.
  cross_socket,  ///< MPI messages between the sockets of a node.
  loopback,      ///< MPI messages inside a node, forced through the network stack.
  network,       ///< MPI messages between nodes.
};

inline constexpr std::array all_mechanisms{Mechanism::window, Mechanism::shared, Mechanism::cross_socket,
                                           Mechanism::loopback, Mechanism::network};

std::string_view name_of(Mechanism mechanism);
/// Throws InputError for an unknown name.
Mechanism parse_mechanism(std::string_view name);

/// How ranks of one node exchange. Between nodes there are only messages.
enum class Transport : std::uint8_t {
  window,
  message,
  automatic,  ///< For each pair of ranks, whichever a machine file prices lower; without one, the window.
};

std::string_view name_of(Transport transport);

/// One value for each mechanism.
template <class T>
struct PerMechanism {
  std::array<T, all_mechanisms.size()> values{};

  constexpr T& operator[](Mechanism mechanism) { return values[static_cast<std::size_t>(mechanism)]; }
  constexpr const T& operator[](Mechanism mechanism) const { return values[static_cast<std::size_t>(mechanism)]; }
  friend bool operator==(const PerMechanism&, const PerMechanism&) = default;
};

/// One-way transfers and their payload.
struct Transfers {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;

  constexpr Transfers& operator+=(const Transfers& other) {
    messages += other.messages;
    bytes += other.bytes;
    return *this;
  }
  friend bool operator==(const Transfers&, const Transfers&) = default;
};

using Traffic = PerMechanism<Transfers>;

constexpr Traffic& operator+=(Traffic& total, const Traffic& more) {
  for (const Mechanism mechanism : all_mechanisms) total[mechanism] += more[mechanism];
  return total;
}

}  // namespace halocline
