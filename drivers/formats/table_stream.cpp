#include "formats/table_stream.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/columns.hpp"

namespace halocline::drivers {
namespace {

/// So much text is always at hand, and no row may be longer.
constexpr std::size_t max_row_bytes = 1 << 20;
constexpr int max_title_rows = 1000;
/// So many names are enough to tell the header, and keep the search short in a wide table.
constexpr std::size_t max_sought_names = 8;

/// A row that may be the header.
struct Candidate {
  char separator = ',';
  TableRow row;
  RowScanner rest;
  std::size_t named = 0;    // how many of the wanted columns it has
  bool over_data = false;   // the next row has numbers in them
  bool over_alike = false;  // the next row has as many cells, and some number

  [[nodiscard]] auto merit() const {
    return std::tuple(named, over_data, over_alike, over_alike ? row.cells.size() : 0);
  }
};

Candidate assess(char separator, const TableRow& row, const RowScanner& rest, const std::vector<std::string>& names) {
  Candidate candidate{separator, row, rest};
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (const auto found = match_column(row.cells, name); !found.empty()) columns.push_back(found[0]);
  }
  candidate.named = columns.size();
  TableRow below;
  for (RowScanner scanner = rest; scanner.next(below) && is_comment(below) && !columns.empty();) below = {};
  const auto has_number = [&](std::size_t column) {
    return column < below.cells.size() && is_number(below.cells[column]);
  };
  candidate.over_data = !columns.empty() && std::ranges::all_of(columns, has_number);
  candidate.over_alike = below.cells.size() == row.cells.size() && std::ranges::any_of(below.cells, is_number) &&
                         std::ranges::none_of(row.cells, is_number);
  return candidate;
}

/// The first row with all the names above numbers; or else the row that comes nearest, to complain about.
std::optional<Candidate> find_header(std::string_view text, const std::vector<std::string>& names) {
  std::optional<Candidate> best;
  for (const char separator : table_separators) {
    RowScanner scanner(text, separator);
    TableRow row;
    for (int rows = 0; rows < max_title_rows && scanner.next(row); ++rows) {
      Candidate candidate = assess(separator, row, scanner, names);
      // Nothing is skipped to reach a header that a joined file repeats, even if the rows under the first are faulty.
      if (best && best->named == names.size() && best->row.cells == row.cells) continue;
      if (candidate.named == names.size() && candidate.over_data) return candidate;
      if (!best || candidate.merit() > best->merit()) best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace

TableStream::TableStream(const std::string& path, const std::vector<std::string>& names) : reader_(path) {
  refill(0, 1);
  if (text_.find('\0') < 4096) throw InputError(path + ": this is not a text table; unpack it, or save it as CSV");
  std::vector<std::string> sought = names;
  sought.resize(std::min(names.size(), max_sought_names));
  const std::optional<Candidate> header = find_header(text_, sought);
  if (!header) throw InputError(path + ": the file is empty");
  if (header->named == 0 && !header->over_alike) {
    throw InputError(fmt::format("{}:{}: found no header; a line above the values must name the columns: {}", path,
                                 header->row.line, fmt::join(names, ", ")));
  }
  table_ = {.file_name = path, .separator = header->separator, .has_text = true, .header = header->row};
  columns_ = find(names);
  scanner_ = header->rest;
  advance();
}

std::vector<std::size_t> TableStream::find(const std::vector<std::string>& names) const {
  return find_columns(table_.header.cells, names, fmt::format("{}:{}", table_.file_name, table_.header.line));
}

void TableStream::advance() {
  table_.rows.resize(batch_rows);
  std::size_t count = 0;
  while (count < batch_rows && next_row(table_.rows[count])) count += table_.admit(table_.rows[count]) ? 1 : 0;
  table_.rows.resize(count);
}

void TableStream::refill(std::size_t used, std::size_t line) {
  text_.erase(0, used);
  while (!ended_ && text_.size() < 4 * max_row_bytes) ended_ = !reader_.append_to(text_);
  scanner_ = RowScanner(text_, table_.separator, line);
}

bool TableStream::next_row(TableRow& row) {
  if (!ended_ && text_.size() - scanner_.position() < max_row_bytes) refill(scanner_.position(), scanner_.line());
  const bool found = scanner_.next(row);
  if (!ended_ && scanner_.position() == text_.size())
    throw InputError(
        fmt::format("{}:{}: a row, or a run of blank rows, is over 1 MiB long", table_.file_name, row.line));
  return found;
}

}  // namespace halocline::drivers
