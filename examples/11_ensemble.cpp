// An ensemble of neural networks learns a function from its values, and predicts it elsewhere.
#include <cmath>
#include <cstdio>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/ensemble/ensemble.hpp>

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const Kokkos::DefaultHostExecutionSpace space;
  const Kokkos::View<double**, Kokkos::HostSpace> x("x", 1000, 2), question("question", 1, 2);
  const Kokkos::View<double*, Kokkos::HostSpace> y("y", 1000), answer("answer", 1);
  for (int row = 0; row < 1000; ++row) {
    x(row, 0) = std::sin(row);
    x(row, 1) = std::cos(2.5 * row + std::sqrt(row));
    y(row) = x(row, 0) * x(row, 1);
  }

  const auto ensemble = halocline::ensemble::train(space, runtime.world(), x, y, {.learners = 12});
  Kokkos::deep_copy(question, 0.7);
  ensemble.predict(space, question, answer);

  if (runtime.world().rank() == 0) std::printf("0.7 x 0.7 is about %.3f\n", answer(0));
  return std::abs(answer(0) - 0.49) < 0.03 ? 0 : 1;
}
