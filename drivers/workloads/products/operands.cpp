#include "operands.hpp"

#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::drivers {
namespace {

constexpr Index default_size = 1280;
constexpr Index max_extent = 1'000'000'000;  // a BLAS counts in int

std::string shape_of(const Input& input) { return fmt::format("{}", fmt::join(input.header.shape, "x")); }

void read_header(const Context& context, Input& input) {
  input.header = context.read_npy_header(input.path, NpyTypes::numbers_or_records);
  refuse_if(!input.header.fields.empty(), input.path + ": it holds records; save a plain array of numbers");
  const std::size_t dimensions = input.header.shape.size();
  refuse_if(dimensions != 1 && dimensions != 2,
            fmt::format("{}: its array has {} dimensions, and a product takes 1 or 2", input.path, dimensions));
}

}  // namespace

Json Operands::settings() const {
  Json json{{"size", {rows, depth, columns}}};
  json.update(a.path.empty() ? Json{{"seed", seed}} : Json{{"a", a.path}, {"b", b.path}});
  return json;
}

void OperandOptions::add_to(Options& options) {
  const std::string b = vector_ ? "the vector x" : "B";
  options.extents({"--size", vector_ ? "N|MxK" : "N|MxKxN",
                   fmt::format("Generate A, of M rows and K columns, and {} (default {})", b, default_size)},
                  size_);
  options.integer({"--seed", "N", "For generated input (default 0)"}, given_.seed, 0,
                  std::numeric_limits<Index>::max());
  options.text({"--a", "FILE.npy", "Read the matrix A"}, given_.a.path);
  options.text({"--b", "FILE.npy", "Read " + b}, given_.b.path);
  options.text({"-o,--output", "FILE.npy", "Write the product"}, given_.output_path);
}

Operands OperandOptions::load(const Context& context) const {
  Operands operands = given_;
  refuse_if(operands.a.path.empty() != operands.b.path.empty(), "give both --a and --b, or neither");
  refuse_if(!operands.a.path.empty() && !size_.empty(), "give --size or --a and --b, not both");
  if (operands.a.path.empty()) {
    const std::size_t numbers = vector_ ? 2 : 3;
    std::vector<Index> size = size_.empty() ? std::vector{default_size} : size_;
    refuse_if(size.size() != 1 && size.size() != numbers,
              fmt::format("--size takes 1 or {} numbers, not '{}'", numbers, fmt::join(size, "x")));
    size.resize(numbers, Index{size[0]});
    operands.rows = size[0];
    operands.depth = size[1];
    operands.columns = vector_ ? 1 : size[2];
    operands.output_shape = vector_ ? std::vector{size[0]} : std::vector{size[0], size[2]};
  } else {
    read_shapes(context, operands);
  }
  const Index longest = std::max({operands.rows, operands.depth, operands.columns});
  refuse_if(longest > max_extent, fmt::format("a side of {} is past the limit of {}", longest, max_extent));
  return operands;
}

Growth OperandOptions::grown(const Operands& operands, double factor) const {
  refuse_if(!operands.a.path.empty(), "--a and --b have one size; a weak study needs --size");
  std::vector size{operands.rows, operands.depth, operands.columns};
  if (vector_) size.pop_back();
  return grow_first("--size", size, factor, "the rows of A grow in proportion to the cores");
}

void OperandOptions::read_shapes(const Context& context, Operands& operands) const {
  read_header(context, operands.a);
  read_header(context, operands.b);
  const std::vector<Index>& a = operands.a.header.shape;
  const std::vector<Index>& b = operands.b.header.shape;
  refuse_if(a.back() != b.front(),
            fmt::format("{}: its shape is {}, but {} is {}, so it must have {} rows", operands.b.path,
                        shape_of(operands.b), operands.a.path, shape_of(operands.a), a.back()));
  operands.rows = a.size() == 2 ? a.front() : 1;
  operands.depth = a.back();
  operands.columns = b.size() == 2 ? b.back() : 1;
  refuse_if(vector_ && operands.columns > 1, fmt::format("{}: its shape is {}, and matvec takes a vector; use matmul",
                                                         operands.b.path, shape_of(operands.b)));
  if (a.size() == 2) operands.output_shape.push_back(operands.rows);
  if (b.size() == 2 || a.size() == 1) operands.output_shape.push_back(operands.columns);
}

}  // namespace halocline::drivers
