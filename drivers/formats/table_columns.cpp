#include <halocline/base/tables/table_stream.hpp>

#include "formats/columns.hpp"

namespace halocline::drivers {
namespace {

class TableColumns final : public ColumnReader {
 public:
  TableColumns(const std::string& path, const std::vector<std::string>& names, const DecimalMark& mark)
      : stream_(path, names), mark_(mark) {
    for (const std::size_t index : stream_.columns()) columns_.push_back({index});
  }

  Batch next() override {
    if (stream_.table().rows.empty()) return {};
    Batch batch = read_numbers(stream_.table(), columns_, mark_);
    stream_.advance();
    return batch;
  }

 private:
  TableStream stream_;
  std::vector<NumberColumn> columns_;
  DecimalMark mark_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_table_columns(const std::string& path, const std::vector<std::string>& names,
                                                 const DecimalMark& mark) {
  return std::make_unique<TableColumns>(path, names, mark);
}

}  // namespace halocline::drivers
