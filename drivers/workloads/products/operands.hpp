#pragma once

#include <string>
#include <vector>

#include <halocline/solvers/products/multiply.hpp>
#include <halocline/solvers/products/shape.hpp>

#include "formats/array_part.hpp"
#include "formats/outputs.hpp"
#include "report/text.hpp"
#include "workloads/growth.hpp"
#include "workloads/options.hpp"
#include "workloads/workload.hpp"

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

/// What matmul and matvec share.
class ProductWorkload : public Workload, public Runnable, public Calibrated, public Accelerated, public Growing {
 public:
  /// With `vector`, B has one column.
  ProductWorkload(About facts, bool vector) : Workload(std::move(facts)), vector_(vector) {}

  void add_options(Options& options) override;
  [[nodiscard]] Files files() const override {
    return {{operands_.a.path, operands_.b.path}, {npy_output(operands_.output_path)}};
  }
  void load(const Context& context) override;
  [[nodiscard]] bool uses_gpu() const override { return operands_.on_device; }
  [[nodiscard]] Growth grown(double factor) const override;

 protected:
  Operands operands_;

 private:
  void read_shapes(const Context& context);

  bool vector_;
  std::vector<Index> size_;
};

/// Collective. Reads or generates A and B, times the product, verifies it, and writes it if it is right and wanted.
Outcome run_product(const Context& context, const Operands& operands, products::Product& product,
                    double tuning_seconds);

}  // namespace halocline::drivers
