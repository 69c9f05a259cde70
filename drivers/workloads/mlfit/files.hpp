#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <halocline/mpi_models/box.hpp>
#include <halocline/solvers/likelihood/named_model.hpp>
#include <halocline/solvers/likelihood/sample.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers::mlfit {

using likelihood::NamedModel;
using likelihood::Parameter;
using likelihood::Sample;

/// The events of a file, or those to generate if there is none.
struct Source {
  std::string path;
  std::string weight_column;
  std::optional<char> decimal_mark;
  Index events = 0;
  Index seed = 0;
  bool poisson = false;  ///< `events` is only the mean.
};

struct Problem : likelihood::Job {
  Source source;
  std::string output_path;
  std::string events_path;  ///< Where to save generated events.
};

/// The format halocline-model/1. Throws InputError.
likelihood::NamedModel parse_model(std::string_view text, const std::string& path);

/// Three observables, five species and sixteen free parameters.
likelihood::NamedModel benchmark_model();

/// Collective. Rank 0 reads a batch at a time.
Sample read_sample(const Context& context, const NamedModel& model, const Source& source);
/// Of the same sample, by this process alone.
Index count_events(const NamedModel& model, const Source& source);

/// Collective. As .npy if `path` ends so, and otherwise as CSV; either reads back with the same bits.
void save_events(const Context& context, const Sample& sample, const std::string& path);
/// Whether `save_events` has written the file.
bool holds_generated_events(const std::filesystem::path& path);

}  // namespace halocline::drivers::mlfit
