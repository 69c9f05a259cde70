#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

struct Powers {
  static Pack next(int, Pack x, Range, Pack last, Pack) { return last * x; }
  static double antiderivative(int degree, double x, Range) { return std::pow(x, degree + 1) / (degree + 1); }
};

}  // namespace

constinit Shape polynomial = make_series<Powers>("polynomial");

}  // namespace halocline::likelihood::shapes
