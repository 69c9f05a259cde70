#include <cmath>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>

#include "formats/npy.hpp"
#include "report/sections.hpp"

namespace halocline::drivers::report {

Section field_section(const std::string& path) {
  constexpr Index most_cells = 256;  // along an axis
  const NpyHeader header = inspect_npy(path, NpyTypes::numbers_or_records);
  const std::vector<Index>& shape = header.shape;
  const std::size_t axes = shape.size();
  refuse_if(!header.fields.empty() || axes < 2 || axes > 3 || std::ranges::count(shape, 0) > 0,
            path + ": a field is a plain array of numbers, of 2 or 3 dimensions");
  std::vector<Index> strides(axes);
  Index stride = header.element_bytes;
  for (std::size_t i = 0; i < axes; ++i) {
    const std::size_t axis = header.fortran_order ? i : axes - 1 - i;
    strides[axis] = std::exchange(stride, stride * shape[axis]);
  }
  const Index rows = shape[axes - 2];
  const Index columns = shape[axes - 1];
  const Index down = divide_up(rows, most_cells);
  const Index across = divide_up(columns, most_cells);
  const Index plane = header.data_offset + (axes == 3 ? shape[0] / 2 * strides[0] : 0);

  Raster raster{.x = {fmt::format("axis {} (cells)", axes - 1), "count"},
                .y = {fmt::format("axis {} (cells)", axes - 2), "count"},
                .value = {"value"},
                .columns = static_cast<std::size_t>(divide_up(columns, across)),
                .x_step = static_cast<double>(across),
                .y_step = static_cast<double>(down),
                .square_cells = rows < 5 * columns && columns < 5 * rows};
  InputFile file(path);
  for (Index row = 0; row < rows; row += down) {
    for (Index column = 0; column < columns; column += across) {
      file.seek(plane + row * strides[axes - 2] + column * strides[axes - 1]);
      const std::string bytes = file.read(header.element_bytes);
      refuse_if(std::ssize(bytes) < header.element_bytes, path + ": it is cut short");
      raster.values.push_back(header.scalar.load(reinterpret_cast<const std::byte*>(bytes.data())));
    }
  }
  Numbers finite;
  std::ranges::copy_if(raster.values, std::back_inserter(finite), [](double value) { return std::isfinite(value); });
  std::string caption = axes == 3 ? fmt::format("The plane at {} along axis 0. ", shape[0] / 2) : "";
  if (down * across > 1) caption += fmt::format("One cell of each {} x {} is shown.", down, across);
  const std::string name = joined(shape, " x ");
  return {Section::Topic::result,
          "Heat field",
          path,
          {finite.empty() ? fmt::format("What is shown of the {} field has no finite value.", name)
                          : fmt::format("What is shown of the {} field lies between {:.3g} and {:.3g}.", name,
                                        std::ranges::min(finite), std::ranges::max(finite))},
          {{name + " cells", caption, raster}}};
}

}  // namespace halocline::drivers::report
