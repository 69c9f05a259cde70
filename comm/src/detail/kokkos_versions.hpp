#pragma once

// All that differs between the versions of Kokkos that the library supports, 3.4 and later.

#include <string_view>

#include <Kokkos_Core.hpp>

namespace halocline::detail {

inline constexpr std::string_view kokkos_threads_flag =
    KOKKOS_VERSION < 30700 ? "--kokkos-threads=" : "--kokkos-num-threads=";

}  // namespace halocline::detail
