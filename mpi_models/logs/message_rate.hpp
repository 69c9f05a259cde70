#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline::logs {

struct MessageRates {
  /// The seconds from one message to the next, of all pairs together.
  std::map<std::int64_t, std::vector<Sample>> by_pairs;
  std::vector<std::string> warnings;
};

/// The tables of osu_mbw_mr, wherever they lie in a log. Throws InputError if there are none.
MessageRates read_message_rates(std::string_view text, const std::string& file_name);

}  // namespace halocline::logs
