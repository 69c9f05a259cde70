#pragma once

#include <string>
#include <vector>

#include <halocline/base/tables/footer.hpp>
#include <halocline/base/tables/row_scanner.hpp>
#include <halocline/base/tables/text_file.hpp>

namespace halocline {

/// A text table of any length, a batch of rows at a time. It throws InputError.
class TableStream {
 public:
  /// Finds the header by the names or numbers of some columns, which it must have, and reads the first batch.
  TableStream(const std::string& path, const std::vector<std::string>& names);
  TableStream(const TableStream&) = delete;
  TableStream& operator=(const TableStream&) = delete;

  /// With the rows of the present batch; none only at the end.
  [[nodiscard]] const Table& table() const { return table_; }
  /// Of the constructor's names.
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }
  [[nodiscard]] std::vector<std::size_t> find(const std::vector<std::string>& names) const;

  void advance();

 private:
  void refill();
  bool next_row(TableRow& row);

  TextReader reader_;
  std::string text_;
  bool ended_ = false;
  FooterFinder footer_;
  RowScanner scanner_{{}, ','};
  Table table_;
  std::vector<std::size_t> columns_;
};

}  // namespace halocline
