// A product of rank 0's matrices, with the work shared by all ranks.
#include <cstdio>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/products/multiply.hpp>

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const int n = runtime.world().rank() == 0 ? 300 : 0;
  const Kokkos::View<double**, Kokkos::HostSpace> a("a", n, n), b("b", n, n), c("c", n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) a(i, j) = b(j, i) = i;
  }

  halocline::products::multiply(Kokkos::DefaultHostExecutionSpace(), runtime.world(), a, b, c);

  int wrong = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) wrong += c(i, j) == n * i * j ? 0 : 1;
  }
  if (n > 0) std::printf("%d of %d elements are wrong\n", wrong, n * n);
  return wrong == 0 ? 0 : 1;
}
