#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>

#include "model_file.hpp"

namespace halocline::drivers::mlfit {

/// The events of a file, or those to generate if there is none.
struct Source {
  std::string path;
  std::string weight_column;
  std::optional<char> decimal_mark;
  Index events = 0;
  Index seed = 0;
  bool poisson = false;  ///< `events` is only the mean.
};

struct Problem {
  ModelFile file;
  Source source;
  bool numeric_gradient = false;
  std::vector<std::string> minos;  ///< Free parameters.
  Index evaluations = 0;           ///< If not 0, these take the place of the fit.
  Index bins = 50;
  std::string output_path;
  std::string events_path;  ///< Where to save generated events.
};

}  // namespace halocline::drivers::mlfit
