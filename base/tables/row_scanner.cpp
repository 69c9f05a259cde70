#include <algorithm>

#include <halocline/base/tables/row_scanner.hpp>
#include <halocline/base/text.hpp>

namespace halocline {

namespace {

/// Such as ----- -----, |:--|--:|, +===+===+ and the fence of a block of code. A lone dash stands for a missing value,
/// except in Markdown's frame.
bool is_rule(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (line.starts_with("```")) return true;
  return line.find_first_not_of("-=:+| \t") == std::string_view::npos &&
         (has("--") || has("==") || (line.starts_with('|') && has("-")));
}

/// Takes off Markdown's marks for bold, italics and code.
void remove_emphasis(std::string& cell) {
  while (cell.size() > 2 && cell.front() == cell.back() && (cell[0] == '*' || cell[0] == '`'))
    cell = cell.substr(1, cell.size() - 2);
}

}  // namespace

bool RowScanner::next(TableRow& row) {
  std::vector<std::string>& cells = row.cells;
  for (; at_ < text_.size(); ++line_) {
    const std::string_view line = line_at(at_);
    if (is_rule(line)) {
      at_ = std::min(at_ + line.size() + 1, text_.size());
      continue;
    }
    row.line = line_;
    row.begins_quoted = line.starts_with('"');
    if (separator_ != ' ' || !read_aligned(cells)) read_separated(cells);
    if (separator_ == '|' && line.starts_with('|')) std::ranges::for_each(cells, remove_emphasis);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    ++line_;
    return true;
  }
  return false;
}

std::string_view RowScanner::line_at(std::size_t start) const {
  const std::string_view rest = text_.substr(std::min(start, text_.size()));
  return rest.substr(0, rest.find('\n'));
}

std::vector<RowScanner::Span> RowScanner::spans_of(std::string_view line) {
  const auto characters = [](const char* from, const char* to) {
    return std::count_if(from, to, [](char c) { return (c & 0xC0) != 0x80; });
  };
  std::vector<Span> spans;
  for (Span last{.text = line.substr(0, 0)}; const std::string_view word : words_of(line)) {
    const std::size_t begin = last.begin + characters(last.text.data(), word.data());
    last = spans.emplace_back(Span{begin, begin + characters(word.data(), word.data() + word.size()), word});
  }
  return spans;
}

/// Reads nothing unless each of the line's words lies within a column.
bool RowScanner::read_aligned(std::vector<std::string>& cells) {
  const std::string_view line = line_at(at_);
  if (const std::string_view below = line_at(at_ + line.size() + 1); is_rule(below)) columns_ = spans_of(below);
  if (columns_.size() < 2 || line.find_first_of("\t\"") != std::string_view::npos) return false;
  const std::vector<Span> words = spans_of(line);
  cells.assign(columns_.size(), "");
  auto column = columns_.begin();
  for (const Span& word : words) {
    column = std::find_if(column, columns_.end(), [&](const Span& one) { return one.end >= word.end; });
    if (column == columns_.end() || word.begin < column->begin) return false;
    std::string& cell = cells[column - columns_.begin()];
    if (words.size() == cells.size() && is_number(cell) && is_number(word.text)) return false;  // not lined up
    cell.append(cell.empty() ? "" : " ").append(word.text);
  }
  at_ = std::min(at_ + line.size() + 1, text_.size());
  return true;
}

void RowScanner::read_separated(std::vector<std::string>& cells) {
  std::size_t count = 0;
  do {
    if (count == cells.size()) cells.emplace_back();
    std::string& cell = cells[count];
    read_cell(cell);
    // Between spaces, the unit in "time (us)" and the mark in "# size" are not cells of their own.
    if (separator_ == ' ' && count > 0 && (cell.starts_with('(') || cell.starts_with('[') || cells[count - 1] == "#")) {
      cells[count - 1] += ' ' + cell;
    } else {
      ++count;
    }
  } while (at_ < text_.size() && text_[at_++] != '\n');
  while (count > 0 && cells[count - 1].empty()) --count;
  cells.resize(count);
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
  cell = std::string(trim(cell));
}

}  // namespace halocline
