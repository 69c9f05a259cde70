#pragma once

#include <string>
#include <vector>

#include <halocline/solvers/ensemble/problem.hpp>

#include "encoding.hpp"
#include "report/text.hpp"

namespace halocline::drivers::rlnc {

/// Throws InputError if a name or a category of the table at `path` could not be stored as it is.
void check_storable(const Encoding& encoding, const std::string& path);

/// `training` is kept for the reader's information.
void write_ensemble(const std::string& path, const Ensemble& ensemble, const Json& training);

/// Throws InputError.
Ensemble read_ensemble(const std::string& path);

}  // namespace halocline::drivers::rlnc
