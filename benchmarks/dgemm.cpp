// bench-dgemm N [BLOCK GRID_ROWS]: the peers of `halocline run matmul`. One rank calls the BLAS's dgemm, with its
// threads. With a block size, the ranks call ScaLAPACK's pdgemm on matrices that are dealt out beforehand.
// It prints the time of a second product, as JSON.

#include <array>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <mpi.h>

#include <halocline/base/pages.hpp>

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter)
extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
void pdgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
             const int*, const int*, const double*, const int*, const int*, const int*, const double*, double*,
             const int*, const int*, const int*);
int numroc_(const int*, const int*, const int*, const int*, const int*);
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridinfo(int, int*, int*, int*, int*);
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter)

namespace {

constexpr int first = 1;
constexpr double one = 1;
constexpr double zero = 0;

std::vector<double> random_matrix(int rows, int columns) {
  const std::size_t size = static_cast<std::size_t>(rows) * columns;
  std::vector<double> values;
  values.reserve(size);
  halocline::prefer_huge_pages(values.data(), size * sizeof(double));
  std::minstd_rand engine;
  while (values.size() < size) values.push_back(static_cast<double>(engine() % 65536 | 1) * 0x1p-15 - 1);
  return values;
}

template <class Product>
double second_time_of(int rows, int columns, const Product& product) {
  const std::vector<double> a = random_matrix(rows, columns);
  const std::vector<double> b = random_matrix(rows, columns);
  std::vector<double> c = random_matrix(rows, columns);
  double seconds = 0;
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    product(a.data(), b.data(), c.data());
    seconds = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

double time_dgemm(int n) {
  return second_time_of(n, n, [&](const double* a, const double* b, double* c) {
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &zero, c, &n);
  });
}

double time_pdgemm(int n, int block, int grid_rows, int grid_columns) {
  int context = 0;
  int row = 0;
  int column = 0;
  const int origin = 0;
  Cblacs_get(0, 0, &context);
  Cblacs_gridinit(&context, "R", grid_rows, grid_columns);
  Cblacs_gridinfo(context, &grid_rows, &grid_columns, &row, &column);
  const int rows = numroc_(&n, &block, &row, &origin, &grid_rows);
  const std::array<int, 9> layout{1, context, n, n, block, block, origin, origin, std::max(rows, 1)};
  return second_time_of(rows, numroc_(&n, &block, &column, &origin, &grid_columns),
                        [&](const double* a, const double* b, double* c) {
                          pdgemm_("N", "N", &n, &n, &n, &one, a, &first, &first, layout.data(), b, &first, &first,
                                  layout.data(), &zero, c, &first, &first, layout.data());
                        });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto number = [&](std::size_t index) { return std::stoi(arguments.at(index)); };
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const double seconds =
      arguments.size() == 1 ? time_dgemm(number(0)) : time_pdgemm(number(0), number(1), number(2), ranks / number(2));
  if (rank == 0) fmt::print("{{\"seconds\": {}}}\n", seconds);
  MPI_Finalize();
}
