#include "formats/table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/text.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::drivers {
namespace {

/// Splits text into rows and cells, as RFC 4180 does but for any separator.
class RowScanner {
 public:
  RowScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  [[nodiscard]] std::size_t position() const { return at_; }

  /// Skips blank rows; leaves off empty cells at a row's end.
  std::optional<TableRow> next() {
    while (at_ < text_.size()) {
      TableRow row{.line = line_};
      do {
        add_cell(row.cells);
      } while (at_ < text_.size() && text_[at_++] != '\n');
      ++line_;
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) return row;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool ends_cell(char c) const {
    return c == '\n' || c == separator_ || (separator_ == ' ' && c == '\t');
  }

  /// Where the quoted cell that starts here ends. A quote that no cell's end follows is only a character.
  [[nodiscard]] std::optional<std::size_t> closing_quote() const {
    if (at_ == text_.size() || text_[at_] != '"') return std::nullopt;
    std::size_t close = text_.find('"', at_ + 1);
    while (close != std::string_view::npos && text_.substr(close).starts_with("\"\""))
      close = text_.find('"', close + 2);
    if (close == std::string_view::npos) return std::nullopt;
    const std::size_t after = separator_ == ' ' ? close + 1 : text_.find_first_not_of(' ', close + 1);
    return after >= text_.size() || ends_cell(text_[after]) ? std::optional(close) : std::nullopt;
  }

  void add_cell(std::vector<std::string>& cells) {
    while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'))) ++at_;
    std::string cell;
    if (const auto close = closing_quote()) {
      for (++at_; at_ < *close; at_ += text_[at_] == '"' ? 2 : 1) cell += text_[at_];
      line_ += std::ranges::count(cell, '\n');
      ++at_;
    }
    while (at_ < text_.size() && !ends_cell(text_[at_])) cell += text_[at_++];
    for (auto found = cell.find("\u00a0"); found != std::string::npos; found = cell.find("\u00a0"))
      cell.replace(found, 2, " ");

    // Between spaces, the unit in "time (us)" and the mark in "# size" are not cells of their own.
    const bool joins =
        separator_ == ' ' && !cells.empty() && (cell.starts_with('(') || cell.starts_with('[') || cells.back() == "#");
    if (joins) {
      cells.back() += ' ' + cell;
    } else {
      cells.emplace_back(detail::trim(cell));
    }
  }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
};

void read_rows(RowScanner& scanner, Table& table) {
  const std::size_t columns = table.header.cells.size();
  while (auto row = scanner.next()) {
    if (row->cells == table.header.cells) continue;  // joined files repeat it
    if (row->cells[0].starts_with('#')) {
      table.comments.push_back(std::move(*row));
      continue;
    }
    if (row->cells.size() > columns) {
      throw InputError(fmt::format("{}:{}: this row has {} cells and the header {}{}", table.file_name, row->line,
                                   row->cells.size(), columns,
                                   table.separator == ',' ? "; numbers with a comma in them need quotes" : ""));
    }
    row->cells.resize(columns);
    table.rows.push_back(std::move(*row));
  }
}

}  // namespace

void Table::fail(const TableRow& row, std::size_t column, std::string_view complaint) const {
  throw InputError(
      fmt::format("{}:{}: column {} ({}): {}", file_name, row.line, column + 1, header.cells[column], complaint));
}

std::optional<Table> find_table(std::string_view text, const std::string& file_name,
                                const std::function<bool(const std::vector<std::string>&)>& is_header) {
  for (const char separator : {';', '\t', ',', '|', ' '}) {
    RowScanner scanner(text, separator);
    for (std::size_t start = 0; auto row = scanner.next(); start = scanner.position()) {
      if (!is_header(row->cells)) continue;
      Table table{.file_name = file_name,
                  .separator = separator,
                  .preamble = std::string(text.substr(0, start)),
                  .header = *row};
      read_rows(scanner, table);
      return table;
    }
  }
  return std::nullopt;
}

}  // namespace halocline::drivers
