#include <algorithm>
#include <cctype>

#include <halocline/mpi_models/detail/text.hpp>

#include "formats/ping_pong.hpp"

namespace halocline::drivers {

bool names_look_alike(std::string_view text) {
  std::string spaced = '_' + detail::lower_case(text) + '_';
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalpha(c) == 0; }, '_');
  const auto mentions = [&](std::string_view phrases) {
    return std::ranges::any_of(detail::words(phrases),
                               [&](std::string_view phrase) { return spaced.find(phrase) != std::string::npos; });
  };
  return !mentions("pingpong ping_pong") &&
         mentions(
             "allreduce _reduce_ bcast broadcast alltoall allgather _gather_ _scatter_ _barrier_ pingping ping_ping "
             "sendrecv "
             "mpi_put mpi_get put_lat get_lat multi_lat osu_bw osu_bibw osu_mbw bandwidth_test");
}

}  // namespace halocline::drivers
