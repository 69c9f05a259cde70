#pragma once

// Named columns of numbers from a file of any length, a batch of rows at a time.

#include <memory>
#include <string>
#include <vector>

#include <halocline/base/tables/column_names.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::drivers {

/// By column.
using Batch = std::vector<std::vector<double>>;

class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  /// The next rows, all finite, in the order of the names; nothing at the end. Throws InputError.
  virtual Batch next() = 0;
};

/// Of a text table with the names in its header; or of a .npy file of records with these names, or of numbers with
/// exactly these columns in this order.
std::unique_ptr<ColumnReader> open_columns(const std::string& path, const std::vector<std::string>& names,
                                           const DecimalMark& mark);

}  // namespace halocline::drivers
