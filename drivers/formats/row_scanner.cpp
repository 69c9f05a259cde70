#include "formats/row_scanner.hpp"

#include <algorithm>

#include <halocline/mpi_models/detail/text.hpp>

namespace halocline::drivers {

bool RowScanner::next(TableRow& row) {
  std::vector<std::string>& cells = row.cells;
  while (at_ < text_.size()) {
    row.line = line_;
    row.begins_quoted = text_[at_] == '"';
    std::size_t count = 0;
    do {
      if (count == cells.size()) cells.emplace_back();
      std::string& cell = cells[count];
      read_cell(cell);
      // Between spaces, the unit in "time (us)" and the mark in "# size" are not cells of their own.
      if (separator_ == ' ' && count > 0 &&
          (cell.starts_with('(') || cell.starts_with('[') || cells[count - 1] == "#")) {
        cells[count - 1] += ' ' + cell;
      } else {
        ++count;
      }
    } while (at_ < text_.size() && text_[at_++] != '\n');
    ++line_;
    while (count > 0 && cells[count - 1].empty()) --count;
    cells.resize(count);
    if (count > 0) return true;
  }
  return false;
}

/// Where the quoted cell that starts here ends. A quote that no cell's end follows is only a character.
std::optional<std::size_t> RowScanner::closing_quote() const {
  if (at_ == text_.size() || text_[at_] != '"') return std::nullopt;
  std::size_t close = text_.find('"', at_ + 1);
  while (close != std::string_view::npos && text_.substr(close).starts_with("\"\"")) close = text_.find('"', close + 2);
  if (close == std::string_view::npos) return std::nullopt;
  const std::size_t after = separator_ == ' ' ? close + 1 : text_.find_first_not_of(' ', close + 1);
  return after >= text_.size() || ends_cell(text_[after]) ? std::optional(close) : std::nullopt;
}

void RowScanner::read_cell(std::string& cell) {
  while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'))) ++at_;
  cell.clear();
  if (const auto close = closing_quote()) {
    for (++at_; at_ < *close; at_ += text_[at_] == '"' ? 2 : 1) cell += text_[at_];
    line_ += std::ranges::count(cell, '\n');
    ++at_;
  }
  const std::string_view rest = text_.substr(at_);
  const auto length = std::ranges::find_if(rest, [this](char c) { return ends_cell(c); }) - rest.begin();
  cell += rest.substr(0, length);
  at_ += length;

  const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  if (std::ranges::all_of(cell, plain)) return;
  for (auto found = cell.find("\u00a0"); found != std::string::npos; found = cell.find("\u00a0", found))
    cell.replace(found, 2, " ");
  cell = std::string(detail::trim(cell));
}

}  // namespace halocline::drivers
