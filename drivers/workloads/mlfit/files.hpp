#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <halocline/mpi_models/box.hpp>
#include <halocline/solvers/likelihood/model_text.hpp>
#include <halocline/solvers/likelihood/sample.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers::mlfit {

using likelihood::Dataset;
using likelihood::NamedModel;
using likelihood::Parameter;

/// A file for each sample, or the events to generate if there are none.
struct Source {
  std::vector<std::string> paths;
  likelihood::LastColumn last_column;
  std::optional<char> decimal_mark;
  Index events = 0;  ///< If 0, the sum of the yields.
  Index seed = 0;
  bool poisson = false;  ///< `events` is only the mean.
};

struct Problem : likelihood::Job {
  Source source;
  std::string output_path;
  std::string events_path;  ///< Where to save generated events.
};

/// Three observables, five species and sixteen free parameters.
likelihood::NamedModel benchmark_model();

/// Collective. Rank 0 reads a batch at a time.
Dataset read_data(const Context& context, const NamedModel& model, const Source& source);
/// Of the samples that would be read or generated, by this process alone.
std::vector<likelihood::SampleSize> measure_samples(const NamedModel& model, const Source& source);

/// Collective. As .npy if `path` ends so, and otherwise as CSV; either reads back with the same bits.
void save_events(const Context& context, const Dataset& data, const std::string& path);
/// Whether `save_events` has written the file.
bool holds_generated_events(const std::filesystem::path& path);

}  // namespace halocline::drivers::mlfit
