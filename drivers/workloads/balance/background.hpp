#pragma once

#include <string>

#include <halocline/solvers/chunks/problem.hpp>

namespace halocline::drivers::balance {

/// A row for each period and a column for each rank, or one column with a row for each rank. Throws InputError.
chunks::Background read_background(const std::string& path);

}  // namespace halocline::drivers::balance
