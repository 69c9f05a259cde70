#include <algorithm>
#include <span>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/footer.hpp>
#include <halocline/base/tables/row_scanner.hpp>
#include <halocline/base/tables/table.hpp>

namespace halocline {

void Table::fail(const TableRow& row, std::size_t column, std::string_view complaint) const {
  if (complaint.find('\0') != std::string_view::npos) complaint = "it holds zero bytes, so the file is damaged";
  reject("{}:{}: column {} ({}): {}", file_name, row.line, column + 1, header.cells[column], complaint);
}

bool is_comment(const TableRow& row) {
  const std::string& first = row.cells[0];
  if (!first.starts_with('#')) return false;
  // A spreadsheet's error values, such as #N/A and #DIV/0!, stand for cells.
  const bool error_value = first == "#N/A" || (first.find(' ') == std::string::npos && first.size() <= 8 &&
                                               (first.ends_with('!') || first.ends_with('?')));
  return !error_value;
}

void allow_for_row_names(TableRow& header, const TableRow& below, char separator) {
  // Between commas, the cell too many could come from a decimal comma.
  if (separator != ',' && header.begins_quoted && below.begins_quoted && below.cells.size() == header.cells.size() + 1)
    header.cells.insert(header.cells.begin(), "");
}

bool Table::only_looks_like_comment(const TableRow& row) const {
  if (row.cells.size() != header.cells.size() || std::none_of(row.cells.begin() + 1, row.cells.end(), is_number))
    return false;
  const std::string_view rest = std::string_view(row.cells[0]).substr(1);
  if (row.begins_quoted) return true;
  if (rest.starts_with(' ')) return false;
  if (!rest.empty() && rest.find_first_not_of("0123456789") == std::string_view::npos)
    fail(row, 0,
         fmt::format("'{}' could begin a comment or be a value; put a space after the #, or quote the cell",
                     row.cells[0]));
  return !is_number(rest);
}

bool Table::admit(TableRow& row) const {
  const std::span names(header.cells);
  if (header.line > 0 && row.cells == header.cells) return false;
  if (names[0].empty() && std::ranges::equal(row.cells, names.subspan(1))) return false;
  if (separator == '|' && names[0].empty() && row.cells.size() == 1) return false;  // prose below a Markdown table
  if (is_comment(row) && !(has_text && only_looks_like_comment(row))) return false;
  // Between spaces, a gap would move the cells after it into the wrong columns.
  if (row.cells.size() > header.cells.size() || (separator == ' ' && row.cells.size() < header.cells.size())) {
    reject("{}:{}: this row has {} cells and the header {}{}", file_name, row.line, row.cells.size(),
           header.cells.size(),
           separator == ','                         ? "; numbers with a comma in them need quotes"
           : row.cells.size() < header.cells.size() ? fmt::format("; a value is missing in or before column {} ({})",
                                                                  row.cells.size() + 1, header.cells[row.cells.size()])
           : row.cells.size() == header.cells.size() + 1 ? "; if rows begin with a name, give that column a heading"
                                                         : "");
  }
  row.cells.resize(header.cells.size());
  return true;
}

std::optional<Table> find_table(std::string_view text, const std::string& file_name,
                                const std::function<bool(const std::vector<std::string>&)>& is_header) {
  for (const char separator : table_separators) {
    RowScanner scanner(text, separator);
    TableRow row;
    for (std::size_t start = 0; scanner.next(row); start = scanner.position()) {
      if (!is_header(row.cells)) continue;
      Table table{.file_name = file_name,
                  .separator = separator,
                  .preamble = std::string(text.substr(0, start)),
                  .header = row};
      if (RowScanner(scanner).next(row)) allow_for_row_names(table.header, row, separator);
      while (scanner.next(row)) {
        // Tables under different headings of a Markdown page are of different things.
        const bool after_prose = !table.comments.empty() && table.header.cells[0].empty() && separator == '|';
        if (after_prose && row.cells.size() > 1 && is_header(row.cells))
          reject("{}:{}: another table begins here; give each a file of its own", file_name, row.line);
        if (table.admit(row)) {
          table.rows.push_back(row);
        } else if (row.cells != table.header.cells) {
          table.comments.push_back(row);
        }
      }
      FooterFinder().drop(table);
      return table;
    }
  }
  return std::nullopt;
}

}  // namespace halocline
