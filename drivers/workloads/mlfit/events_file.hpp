#pragma once

#include <filesystem>

#include <halocline/solvers/likelihood/sample.hpp>

#include "problem.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::mlfit {

/// Collective. Rank 0 reads a batch at a time.
Sample read_sample(const Context& context, const NamedModel& model, const Source& source);
/// Of the same sample, by this process alone.
Index count_events(const NamedModel& model, const Source& source);

/// Collective. As .npy if `path` ends so, and otherwise as CSV; either reads back with the same bits.
void save_events(const Context& context, const Sample& sample, const std::string& path);
/// Whether `save_events` has written the file.
bool holds_generated_events(const std::filesystem::path& path);

}  // namespace halocline::drivers::mlfit
