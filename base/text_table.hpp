#pragma once

#include <string>
#include <utility>
#include <vector>

namespace halocline {

/// Rows of text in aligned columns.
class TextTable {
 public:
  /// One letter a column: l or r.
  explicit TextTable(std::string alignments) : alignments_(std::move(alignments)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string str() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

/// A heading and a line for each item; nothing if there are none.
std::string bullet_list(std::string_view heading, const std::vector<std::string>& items);

}  // namespace halocline
