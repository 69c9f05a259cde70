#include "operands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::drivers {
namespace {

constexpr Index default_size = 1280;
constexpr Index max_extent = 1'000'000'000;  // a BLAS counts in int

std::string shape_of(const Input& input) { return joined(input.header.shape, "x"); }

void read_header(const Context& context, Input& input) {
  input.header = context.read_npy_header(input.path, NpyTypes::numbers_or_records);
  refuse_if(!input.header.fields.empty(), input.path + ": it holds records; save a plain array of numbers");
  const std::size_t dimensions = input.header.shape.size();
  refuse_if(dimensions != 1 && dimensions != 2, "{}: its array has {} dimensions, and a product takes 1 or 2",
            input.path, dimensions);
}

}  // namespace

Json Operands::settings() const {
  Json json{{"size", {rows, depth, columns}}};
  json.update(a.path.empty() ? Json{{"seed", seed}} : Json{{"a", a.path}, {"b", b.path}});
  if (on_device) json["gpu"] = true;
  return json;
}

void ProductWorkload::add_options(Options& options) {
  const std::string b = vector_ ? "the vector x" : "B";
  options.extents({"--size", vector_ ? "N|MxK" : "N|MxKxN",
                   fmt::format("Generate A, of M rows and K columns, and {} (default {})", b, default_size)},
                  size_);
  options.seed("For generated input", operands_.seed);
  options.text({"--a", "FILE.npy", "Read the matrix A"}, operands_.a.path);
  options.text({"--b", "FILE.npy", "Read " + b}, operands_.b.path);
  options.text({"-o,--output", "FILE.npy", "Write the product"}, operands_.output_path);
  add_gpu_option(options);
}

void ProductWorkload::load(const Context& context) {
  refuse_if(operands_.a.path.empty() != operands_.b.path.empty(), "give both --a and --b, or neither");
  refuse_if(!operands_.a.path.empty() && !size_.empty(), "give --size or --a and --b, not both");
  if (operands_.a.path.empty()) {
    const std::size_t numbers = vector_ ? 2 : 3;
    std::vector<Index> size = size_.empty() ? std::vector{default_size} : size_;
    refuse_if(size.size() != 1 && size.size() != numbers, "--size takes 1 or {} numbers, not '{}'", numbers,
              fmt::join(size, "x"));
    size.resize(numbers, Index{size[0]});
    operands_.rows = size[0];
    operands_.depth = size[1];
    operands_.columns = vector_ ? 1 : size[2];
    operands_.output_shape = vector_ ? std::vector{size[0]} : std::vector{size[0], size[2]};
  } else {
    read_shapes(context);
  }
  operands_.on_device = on_device(context);
  const Index longest = std::max({operands_.rows, operands_.depth, operands_.columns});
  refuse_if(longest > max_extent, "a side of {} is past the limit of {}", longest, max_extent);
}

Growth ProductWorkload::grown(double factor) const {
  refuse_if(!operands_.a.path.empty(), "--a and --b have one size; a weak study needs --size");
  std::vector size{operands_.rows, operands_.depth, operands_.columns};
  if (vector_) size.pop_back();
  return grow_first("--size", size, factor, "the rows of A grow in proportion to the cores");
}

void ProductWorkload::read_shapes(const Context& context) {
  read_header(context, operands_.a);
  read_header(context, operands_.b);
  const std::vector<Index>& a = operands_.a.header.shape;
  const std::vector<Index>& b = operands_.b.header.shape;
  refuse_if(a.back() != b.front(), "{}: its shape is {}, but {} is {}, so it must have {} rows", operands_.b.path,
            shape_of(operands_.b), operands_.a.path, shape_of(operands_.a), a.back());
  operands_.rows = a.size() == 2 ? a.front() : 1;
  operands_.depth = a.back();
  operands_.columns = b.size() == 2 ? b.back() : 1;
  refuse_if(vector_ && operands_.columns > 1, "{}: its shape is {}, and matvec takes a vector; use matmul",
            operands_.b.path, shape_of(operands_.b));
  if (a.size() == 2) operands_.output_shape.push_back(operands_.rows);
  if (b.size() == 2 || a.size() == 1) operands_.output_shape.push_back(operands_.columns);
}

}  // namespace halocline::drivers
