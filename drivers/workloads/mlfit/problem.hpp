#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

#include "model_file.hpp"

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

}  // namespace halocline::drivers::mlfit
