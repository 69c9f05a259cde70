#include <algorithm>

#include <csv.h>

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

/// Has libcsv split one row at a time.
class Splitter {
 public:
  Splitter() { csv_init(&parser_, 0); }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// Of the row with which `text` begins. Returns its length, with its line break; 0 if it is faulty.
  std::size_t split(std::string_view text, char separator, char quote, std::vector<std::string>& cells) {
    csv_set_delim(&parser_, separator);
    csv_set_quote(&parser_, quote);
    csv_set_blk_size(&parser_, 1 << 20);  // by its default steps of 128 bytes, a long cell takes quadratic time
    (cells_ = &cells)->clear();
    ended_ = hard_spaces_ = false;
    std::size_t length = 0;
    bool sound = true;
    for (std::string spaced; sound && !ended_ && length < text.size();) {
      std::string_view line = text.substr(length, std::min(text.find('\n', length), text.size() - 1) + 1 - length);
      length += line.size();
      hard_spaces_ = hard_spaces_ || line.find("\u00a0") != std::string_view::npos;
      if (separator == ' ') {
        std::ranges::replace(spaced = line, '\t', ' ');
        line = spaced;
      }
      // A quote in a cell that has not begun with one, as in 5", is only a character.
      for (parse(line, CSV_STRICT); !line.empty() && parser_.quoted == 0; parse(line, CSV_STRICT)) parse(line, 0, 1);
      sound = line.empty();
    }
    csv_set_opts(&parser_, options | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, take_cell, end_row, this) == 0) return sound ? length : 0;
    csv_set_opts(&parser_, options);
    csv_fini(&parser_, nullptr, nullptr, nullptr);  // forgets the open quote
    return 0;
  }

 private:
  static constexpr int options = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;

  /// Takes off what libcsv accepts.
  void parse(std::string_view& text, int strictness, std::size_t most = std::string_view::npos) {
    csv_set_opts(&parser_, options | strictness);
    text.remove_prefix(csv_parse(&parser_, text.data(), std::min(text.size(), most), take_cell, end_row, this));
  }

  static void end_row(int, void* self) { static_cast<Splitter*>(self)->ended_ = true; }

  static void take_cell(void* characters, std::size_t length, void* self) {
    const Splitter& splitter = *static_cast<Splitter*>(self);
    const bool spaced = splitter.parser_.delim_char == ' ';
    std::vector<std::string>& cells = *splitter.cells_;
    if (spaced && characters == nullptr) return;
    std::string& cell = cells.emplace_back(trim({static_cast<const char*>(characters), length}));
    for (std::size_t found = 0; splitter.hard_spaces_ && (found = cell.find("\u00a0")) != std::string::npos;)
      cell = std::string(trim(cell.replace(found, 2, " ")));
    // Between spaces, the unit in "time (us)" and the mark in "# size" are not cells of their own.
    if (spaced && cells.size() > 1 && (cell.starts_with('(') || cell.starts_with('[') || cells.end()[-2] == "#")) {
      cells.end()[-2] += ' ' + cell;
      cells.pop_back();
    }
  }

  csv_parser parser_{};
  std::vector<std::string>* cells_ = nullptr;
  bool ended_ = false;
  bool hard_spaces_ = false;
};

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
    if (separator_ != ' ' || !read_aligned(line, cells)) read_separated(line, cells);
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
bool RowScanner::read_aligned(std::string_view line, std::vector<std::string>& cells) {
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

/// In a line whose quotes do not enclose cells, as in "Big" Ben, they are only characters.
void RowScanner::read_separated(std::string_view line, std::vector<std::string>& cells) {
  const std::string_view rest = text_.substr(at_);
  thread_local Splitter splitter;  // for its buffer
  std::size_t length = splitter.split(rest, separator_, '"', cells);
  if (length == 0) length = splitter.split(line, separator_, '\n', cells) + 1;  // which no line holds
  if (length > line.size() + 1) line_ += std::ranges::count(rest.substr(0, length - 1), '\n');
  at_ = std::min(at_ + length, text_.size());
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

}  // namespace halocline
