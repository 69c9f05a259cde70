#pragma once

#include <string>
#include <vector>

#include "encoding.hpp"
#include "problem.hpp"
#include "report/text.hpp"

namespace halocline::drivers::rlnc {

/// All that it takes to predict.
struct Ensemble {
  Encoding encoding;
  Precision precision = Precision::single;
  perceptron::Shape shape;
  std::vector<perceptron::Weights> learners;
};

/// Throws InputError if a name or a category of the table at `path` could not be stored as it is.
void check_storable(const Encoding& encoding, const std::string& path);

/// `training` is kept for the reader's information.
void write_ensemble(const std::string& path, const Ensemble& ensemble, const Json& training);

/// Throws InputError.
Ensemble read_ensemble(const std::string& path);

}  // namespace halocline::drivers::rlnc
