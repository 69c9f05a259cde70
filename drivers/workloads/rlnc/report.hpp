#pragma once

#include "report/text.hpp"
#include "training.hpp"

namespace halocline::drivers::rlnc {

Json settings_of(const Problem& problem);

/// In the target's units.
Json result_json(const Training& training, const Dataset& dataset);
std::string result_text(const Json& result);

/// Collective. Of all learners' weights, and the curve.
std::uint64_t checksum_of(const Communicator& world, const Training& training);

}  // namespace halocline::drivers::rlnc
