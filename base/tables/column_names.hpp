#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include <halocline/base/tables/table.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {

/// A header's cell without the mark of a comment, as which NumPy writes a header, or CsvCell's guard against formulas.
std::string_view column_name(std::string_view cell);

/// A header's columns by their names.
class ColumnIndex {
 public:
  explicit ColumnIndex(const std::vector<std::string>& header);

  /// The columns that `name` may mean. A unit may follow it. Letter case counts only if some column has the same.
  [[nodiscard]] std::vector<std::size_t> named(const std::string& name) const;

 private:
  /// The best first: by the whole name and by the name without its unit, and then both in lower case.
  std::array<std::unordered_map<std::string, std::vector<std::size_t>>, 4> ways_;
};

/// The one column for each name, or for each number from 1 if no column is named by a number. Otherwise it throws an
/// InputError that begins with `place`.
std::vector<std::size_t> find_columns(const std::vector<std::string>& header, const std::vector<std::string>& names,
                                      const std::string& place);

}  // namespace halocline
