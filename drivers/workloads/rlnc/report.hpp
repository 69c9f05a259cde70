#pragma once

#include <halocline/solvers/ensemble/training.hpp>

#include "dataset.hpp"
#include "report/text.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::rlnc {

Json settings_of(const ensemble::Problem& problem);

/// In the target's units.
Json result_json(const ensemble::Training& training, const Dataset& dataset);
std::string result_text(const Json& result);

/// Collective. Of all learners' weights, and the curve.
std::uint64_t checksum_of(const Communicator& world, const ensemble::Training& training);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::rlnc
