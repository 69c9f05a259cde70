#pragma once

#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>

namespace halocline::drivers::balance {

/// Fictitious load, which is added to what is measured and takes no time. Its unit is a rank's even share of the
/// chunks.
struct Background {
  /// By period and rank. The last row goes on, and further ranks have none.
  std::vector<std::vector<double>> rows;

  [[nodiscard]] double on(int rank, Index period) const {
    if (rows.empty()) return 0;
    const std::vector<double>& row = rows[std::min<std::size_t>(period, rows.size() - 1)];
    return rank < std::ssize(row) ? row[rank] : 0;
  }
};

/// As in the paper, on the first 16 ranks. Each starts between 0 and 2, and moves by up to 0.2 in a period.
Background random_walk(Index seed, Index periods);

/// A row for each period and a column for each rank, or one column with a row for each rank. Throws InputError.
Background read_background(const std::string& path);

}  // namespace halocline::drivers::balance
