#pragma once

#include <memory>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/product/matrix.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/products/multiplier.hpp>
#include <halocline/solvers/products/shape.hpp>

namespace halocline::products {

/// Collective. c = a b, for the matrices of rank 0; the other ranks' are not used, and may be empty. All ranks share
/// the work. Throws InputError if the shapes do not fit. Without a `multiplier`, here and below, the host's BLAS
/// serves.
void multiply(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& a,
              const AnyMatrix<const double>& b, const AnyMatrix<double>& c,
              std::unique_ptr<Multiplier> multiplier = nullptr);

/// One rank's part in a product.
struct Matrices {
  product::Lines a;     ///< By row. Whole on rank 0, and the rank's block of rows elsewhere.
  product::Lines b;     ///< By column. Whole on rank 0.
  product::Lines c;     ///< Some rows of each column. The ranks' rows follow each other.
  Index first_row = 0;  ///< Of `c`.
};

/// A product that has its memory, for a caller who fills A and B in place, on rank 0. Making one is collective.
class Product {
 public:
  virtual ~Product() = default;

  [[nodiscard]] virtual Matrices matrices() const = 0;
  /// Has the BLAS start its threads, so that `run` can be timed.
  virtual void warm_up() const = 0;
  /// Collective. Returns what this rank has sent.
  virtual Traffic run() = 0;
  /// This rank's part, for people.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// What does its arithmetic, for people.
  [[nodiscard]] virtual std::string multiplier_name() const = 0;
  /// The window if any two ranks use it.
  [[nodiscard]] virtual Transport transport() const { return Transport::message; }
};

/// Deals out the rows of A, and then streams B past them. Each rank is left with its rows of C.
std::unique_ptr<Product> make_pipelined(const AnySpace& space, const Communicator& world, const Shape& shape,
                                        const Tuning& tuning, std::unique_ptr<Multiplier> multiplier = nullptr);
/// For a B of one column, which it sends to every rank. Rank 0 is left with all of C.
std::unique_ptr<Product> make_master_worker(const AnySpace& space, const Communicator& world, const Shape& shape,
                                            std::unique_ptr<Multiplier> multiplier = nullptr);

/// The window if any two ranks of the chain use it.
Transport transport_of(const Chain& chain);

struct Verdict {
  double error = 0;      ///< The largest in a row, as a fraction of |A| |B| |r| there.
  double tolerance = 0;  ///< What rounding allows.

  [[nodiscard]] bool holds() const { return error <= tolerance; }
};

/// Collective. Freivalds's check, by plain loops and from rank 0's own operands: for random r, C r must be A (B r).
Verdict verify(const AnySpace& space, const Communicator& world, const Shape& shape, const Matrices& matrices);

}  // namespace halocline::products
