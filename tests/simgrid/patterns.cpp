// smpirun ... patterns NAME WORK_SECONDS NUMBER...: runs a communication pattern of the library, and prints the
// simulated seconds that it took. Computation is stood in for by each rank's share of the work.

#include <map>

#include <fmt/format.h>
#include <mpi.h>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/master_worker.hpp>
#include <halocline/comm/pipeline.hpp>
#include <halocline/comm/runtime.hpp>

namespace halocline::test {
namespace {

constexpr double flops_per_second = 1e9;  // of the platform's cores

struct Trial {
  const Communicator& world;
  double work_seconds = 0;
  std::vector<Index> numbers;

  static void rest(double seconds) { smpi_execute_flops(seconds * flops_per_second); }
  void work(Index part, Index whole) const {
    rest(work_seconds * static_cast<double>(part) / static_cast<double>(whole));
  }

  /// All ranks begin at the same instant, which a barrier would not give.
  [[nodiscard]] double time(const std::function<void()>& job) const {
    const double start = world.all_reduce(MPI_Wtime(), Reduction::max) + 1;
    rest(start - MPI_Wtime());
    job();
    return world.all_reduce(MPI_Wtime(), Reduction::max) - start;
  }
};

/// SIDE STEPS WIDTH PERIODIC NODE_AWARE SHIFTS OVERLAPS SUMMED_BYTES
double halo(const Trial& trial) {
  const std::vector<Index>& n = trial.numbers;
  const Grid<3> grid(trial.world, {n.at(0), n[0], n[0]},
                     {.halo_width = n.at(2), .periodic = n.at(3) != 0, .node_aware = n.at(4) != 0});
  const auto u = grid.make_field<double>("u");
  Halo halo(grid, u,
            {.transport = Transport::message, .order = n.at(5) != 0 ? HaloOrder::shifts : HaloOrder::together});
  const Index early = n.at(6) != 0 ? interior_of(grid.decomposition(), trial.world.rank(), {.width = n[2]}).cells() : 0;
  const Index updates = n[0] * n[0] * n[0] * n.at(1);
  std::vector<std::uint64_t> sums(n.at(7) / sizeof(std::uint64_t));
  return trial.time([&] {
    for (Index step = 0; step < n[1]; ++step) {
      auto exchange = halo.start(u);
      trial.work(early, updates);
      exchange.finish();
      trial.work(grid.block().cells() - early, updates);
      if (!sums.empty()) trial.world.add_up(sums);
    }
  });
}

/// SIZE PANEL
double matmul(const Trial& trial) {
  const Index size = trial.numbers.at(0);
  const Shares blocks{size, 8 * size, trial.world.size()};
  const Index own = blocks.count(trial.world.rank());
  std::vector<std::byte> a((trial.world.rank() == 0 ? size : own) * blocks.item_bytes);
  MasterWorker dealer(trial.world);
  Pipeline pipeline(trial.world, {8 * size * size, 8 * size * trial.numbers.at(1)}, Transport::message);
  return trial.time([&] {
    dealer.start_scatter(blocks, a);
    dealer.finish();
    pipeline.run([&](const Panel& panel) { trial.work(own * std::ssize(panel.bytes), 8 * size * size * size); });
  });
}

/// SIZE
double matvec(const Trial& trial) {
  const Index size = trial.numbers.at(0);
  const bool master = trial.world.rank() == 0;
  const Shares blocks{size, 8 * size, trial.world.size()};
  const Index own = blocks.count(trial.world.rank());
  std::vector<std::byte> a((master ? size : own) * blocks.item_bytes);
  std::vector<std::byte> x(8 * size);
  std::vector<std::byte> y(8 * (master ? size : own));
  MasterWorker team(trial.world);
  return trial.time([&] {
    team.start_broadcast(x);
    team.start_scatter(blocks, a);
    if (!master) team.finish();
    trial.work(own, size);
    if (master) team.finish();
    team.start_gather({size, 8, blocks.ranks}, y);
    team.finish();
  });
}

}  // namespace
}  // namespace halocline::test

/// SimGrid's own sends a message between each two ranks, which takes it too long with 256. The library calls this only
/// to agree on its set-up, and needs it not to block only if a rank has failed.
int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm,
                   MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allreduce(from, to, count, type, operation, comm);
}

int main(int argc, char** argv) {
  using namespace halocline::test;  // NOLINT(google-build-using-namespace)
  const halocline::Runtime runtime(argc, argv, {.threads = 1});
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Trial trial{runtime.world(), std::stod(arguments.at(1))};
  for (const std::string& number : std::span(arguments).subspan(2)) trial.numbers.push_back(std::stol(number));
  const std::map<std::string, double (*)(const Trial&)> patterns{
      {"halo", halo}, {"matmul", matmul}, {"matvec", matvec}};
  const double seconds = patterns.at(arguments[0])(trial);
  if (runtime.world().rank() == 0) fmt::print("seconds {}\n", seconds);
}
