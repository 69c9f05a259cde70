#include <cmath>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/stored_arrays.hpp>

#include "report/sections.hpp"

namespace halocline::drivers::report {

Section field_section(const std::string& path) {
  constexpr Index most_cells = 256;  // along an axis
  const std::vector<Index> shape = find_array(path, "").shape;
  const std::size_t axes = shape.size();
  refuse_if(axes < 2 || axes > 3 || std::ranges::count(shape, 0) > 0,
            path + ": a field is a plain array of numbers, of 2 or 3 dimensions");
  const Index rows = shape[axes - 2];
  const Index columns = shape[axes - 1];
  const Index down = divide_up(rows, most_cells);
  const Index across = divide_up(columns, most_cells);

  Raster raster{.x = {fmt::format("axis {} (cells)", axes - 1), "count"},
                .y = {fmt::format("axis {} (cells)", axes - 2), "count"},
                .value = {"value"},
                .columns = static_cast<std::size_t>(divide_up(columns, across)),
                .x_step = static_cast<double>(across),
                .y_step = static_cast<double>(down),
                .square_cells = rows < 5 * columns && columns < 5 * rows};
  const Point start{axes == 3 ? shape[0] / 2 : 0};
  const Point counts{1, divide_up(rows, down), divide_up(columns, across)};
  const Point steps{1, down, across};
  raster.values =
      sample_array(path, "", std::span(start).last(axes), std::span(counts).last(axes), std::span(steps).last(axes));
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
