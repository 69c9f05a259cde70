#pragma once

#include <memory>

#include <halocline/solvers/ensemble/training.hpp>

#include "files.hpp"
#include "report/text.hpp"
#include "workloads/command.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::rlnc {

/// Collective. Trains, with notes of the progress and with the context's checkpoints, and sets the outcome's times.
ensemble::Training run_training(const Context& context, ensemble::Problem problem, bool score_every_given,
                                const Dataset& dataset, const Machine* machine, Outcome& outcome);

Json settings_of(const ensemble::Problem& problem);

/// In the target's units.
Json result_json(const ensemble::Training& training, const Dataset& dataset);
std::string result_text(const Json& result);

/// Collective. Of all learners' weights, and the curve.
std::uint64_t checksum_of(const Communicator& world, const ensemble::Training& training);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

std::unique_ptr<Command> make_apply();

}  // namespace halocline::drivers::rlnc
