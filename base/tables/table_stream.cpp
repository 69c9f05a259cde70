#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/table_header.hpp>
#include <halocline/base/tables/table_stream.hpp>

namespace halocline {
namespace {

/// So much text is always at hand, and no row may be longer.
constexpr std::size_t max_row_bytes = 1 << 20;
constexpr std::size_t max_footer_bytes = 4096;

}  // namespace

TableStream::TableStream(const std::string& path, const std::vector<std::string>& names) : reader_(path) {
  refill();
  if (text_.find('\0') < 4096) throw InputError(path + ": this is not a text table; unpack it, or save it as CSV");
  TableStart start = find_header(text_, names, path);
  table_ = {.file_name = path, .separator = start.separator, .has_text = true, .header = std::move(start.header)};
  columns_ = find(names);
  scanner_ = std::move(start.rest);
  advance();
}

std::vector<std::size_t> TableStream::find(const std::vector<std::string>& names) const {
  return find_columns(table_.header.cells, names,
                      fmt::format("{}:{}", table_.file_name, std::max<std::size_t>(table_.header.line, 1)));
}

void TableStream::advance() {
  // The last batch takes all that is left, so that a footer is seen whole.
  const auto is_full = [&](std::size_t rows) {
    return rows >= batch_rows && (!ended_ || text_.size() - scanner_.position() > max_footer_bytes);
  };
  std::size_t count = 0;
  for (; !is_full(count); count += table_.admit(table_.rows[count]) ? 1 : 0) {
    if (count == table_.rows.size()) table_.rows.emplace_back();
    if (!next_row(table_.rows[count])) break;
  }
  table_.rows.resize(count);
  if (ended_ && scanner_.position() == text_.size()) return footer_.drop(table_);
  footer_.pass(table_.rows);
}

void TableStream::refill() {
  text_.erase(0, scanner_.position());
  while (!ended_ && text_.size() < 4 * max_row_bytes) ended_ = !reader_.append_to(text_);
  scanner_.continue_in(text_);
}

bool TableStream::next_row(TableRow& row) {
  if (!ended_ && text_.size() - scanner_.position() < max_row_bytes) refill();
  const bool found = scanner_.next(row);
  if (!ended_ && scanner_.position() == text_.size())
    reject("{}:{}: a row, or a run of blank rows, is over 1 MiB long", table_.file_name, row.line);
  return found;
}

}  // namespace halocline
