#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text_table.hpp>

namespace halocline {

std::string TextTable::str() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), row[i].size());
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string bullet_list(std::string_view heading, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("\n{}\n  - {}\n", heading, fmt::join(items, "\n  - "));
}

}  // namespace halocline
