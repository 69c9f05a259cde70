#pragma once

#include <string>
#include <vector>

#include <halocline/solvers/products/shape.hpp>

#include "formats/npy.hpp"
#include "formats/outputs.hpp"
#include "report/text.hpp"
#include "workloads/context.hpp"
#include "workloads/growth.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers {

/// An operand's file, if it has one.
struct Input {
  std::string path;
  NpyHeader header;
};

/// What the user asked for.
struct Operands : products::Shape {
  Input a;
  Input b;
  Index seed = 0;
  std::string output_path;
  std::vector<Index> output_shape;  ///< As NumPy's, which drops the axis that a vector lacks.

  [[nodiscard]] Json settings() const;
};

/// The options that matmul and matvec share.
class OperandOptions {
 public:
  /// With `vector`, B has one column.
  explicit OperandOptions(bool vector) : vector_(vector) {}

  void add_to(Options& options);
  [[nodiscard]] Files files() const { return {{given_.a.path, given_.b.path}, {npy_output(given_.output_path)}}; }
  /// Checks them, and reads the files' headers.
  [[nodiscard]] Operands load(const Context& context) const;
  [[nodiscard]] Growth grown(const Operands& operands, double factor) const;

 private:
  void read_shapes(const Context& context, Operands& operands) const;

  bool vector_;
  std::vector<Index> size_;
  Operands given_;
};

}  // namespace halocline::drivers
