#pragma once

#include <string>
#include <vector>

#include <halocline/mpi_models/shares.hpp>

#include "formats/npy.hpp"
#include "formats/outputs.hpp"
#include "report/text.hpp"
#include "workloads/context.hpp"
#include "workloads/growth.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers::products {

/// An operand's file, if it has one.
struct Input {
  std::string path;
  NpyHeader header;
};

/// What the user asked for of C = A B, where A is `rows` x `depth` and B is `depth` x `columns`.
struct Operands {
  Index rows = 0;
  Index depth = 0;
  Index columns = 0;
  Input a;
  Input b;
  Index seed = 0;
  std::string output_path;
  std::vector<Index> output_shape;  ///< As NumPy's, which drops the axis that a vector lacks.

  [[nodiscard]] double multiply_adds() const {
    return static_cast<double>(rows) * static_cast<double>(depth) * static_cast<double>(columns);
  }
  [[nodiscard]] Index line_bytes() const { return depth * Index{sizeof(double)}; }
  /// The rows of A.
  [[nodiscard]] Shares blocks(int ranks) const { return {rows, line_bytes(), ranks}; }
  /// A number for each of them.
  [[nodiscard]] Shares numbers(int ranks) const { return {rows, sizeof(double), ranks}; }
  /// Rank 0 holds all rows, and each other its block.
  [[nodiscard]] Index held_rows(int rank, int ranks) const { return rank == 0 ? rows : blocks(ranks).count(rank); }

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

}  // namespace halocline::drivers::products
