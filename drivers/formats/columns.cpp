#include "formats/columns.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/table_stream.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::drivers {
namespace {

class NpyColumns final : public ColumnReader {
 public:
  NpyColumns(const std::string& path, const NpyHeader& header, const std::vector<std::string>& names)
      : file_(path), names_(names) {
    header.fields.empty() ? lay_out_numbers(header) : lay_out_records(header);
  }

  Batch next() override {
    const Index count = std::min<Index>(std::min<Index>(batch_rows, (4 << 20) / stride_ + 1), rows_ - done_);
    Batch batch;
    for (std::size_t i = 0; i < columns_.size() && count > 0; ++i) {
      const auto& [scalar, offset] = columns_[i];
      file_.seek(offset + done_ * stride_);
      const Index length = (count - 1) * stride_ + scalar.bytes;
      const std::string bytes = file_.read(length);
      if (std::ssize(bytes) < length) throw InputError(file_.path().string() + ": it shrank while it was read");
      std::vector<double>& values = batch.emplace_back(count);
      for (Index row = 0; row < count; ++row) {
        values[row] = scalar.load(reinterpret_cast<const std::byte*>(&bytes[row * stride_]));
        if (std::isfinite(values[row])) continue;
        reject("{}: row {} (from 0), column '{}': the value is {}", file_.path().string(), done_ + row, names_[i],
               values[row]);
      }
    }
    done_ += count;
    return batch;
  }

 private:
  struct Column {
    NpyScalar scalar;
    Index offset = 0;  // of its first value in the file
  };

  void lay_out_numbers(const NpyHeader& header) {
    const auto wanted = std::ssize(names_);
    const std::vector<Index> shape = header.shape.size() == 1 ? std::vector<Index>{header.shape[0], 1} : header.shape;
    if (shape.size() != 2 || std::ranges::count(shape, wanted) == 0) {
      reject("{}: its shape is ({}), and should be (N, {}) with the columns {}", file_.path().string(),
             fmt::join(header.shape, ", "), wanted, fmt::join(names_, ", "));
    }
    const bool transposed = shape[1] != wanted;
    const bool by_column = transposed != header.fortran_order;
    rows_ = shape[transposed ? 1 : 0];
    stride_ = header.element_bytes * (by_column ? 1 : wanted);
    for (Index i = 0; i < wanted; ++i)
      columns_.push_back({header.scalar, header.data_offset + header.element_bytes * i * (by_column ? rows_ : 1)});
  }

  void lay_out_records(const NpyHeader& header) {
    std::vector<std::string> field_names;
    for (const NpyField& field : header.fields) field_names.push_back(field.name);
    for (const std::size_t index : find_columns(field_names, names_, file_.path().string())) {
      const auto& [name, scalar, offset] = header.fields[index];
      if (!scalar.is_number())
        reject("{}: its field '{}' does not hold one real number a row", file_.path().string(), name);
      columns_.push_back({scalar, header.data_offset + offset});
    }
    for (const Index extent : header.shape) rows_ *= extent;
    stride_ = header.element_bytes;
  }

  InputFile file_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  Index rows_ = 1;
  Index stride_ = 0;
  Index done_ = 0;
};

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

std::unique_ptr<ColumnReader> open_columns(const std::string& path, const std::vector<std::string>& names,
                                           const DecimalMark& mark) {
  if (is_npy(path)) return std::make_unique<NpyColumns>(path, inspect_npy(path, NpyTypes::numbers_or_records), names);
  return std::make_unique<TableColumns>(path, names, mark);
}

}  // namespace halocline::drivers
