#pragma once

// The rows at a table's end that sum up the others.

#include <set>
#include <string>
#include <vector>

#include <halocline/base/tables/table.hpp>

namespace halocline {

/// Whether the row is labelled as a sum or a mean.
bool sums_up(const TableRow& row);

/// A footer's labels, such as Total, Mean or Max, are in no other row.
class FooterFinder {
 public:
  /// For rows that are not the table's last.
  void pass(const std::vector<TableRow>& rows);
  /// Removes it from the last rows. A lone Max is taken for data, and so is a lone Average in a table that may have
  /// categories.
  void drop(Table& table) const;

 private:
  std::set<std::string> earlier_;
};

}  // namespace halocline
