// Google Benchmark's main for MPI: every rank runs each benchmark, and rank 0 reports.
// A benchmark that communicates must fix its number of iterations, so that all ranks make the same calls.

#include <benchmark/benchmark.h>

#include <halocline/comm/runtime.hpp>

#include "harness.hpp"

namespace halocline::benchmarks {
namespace {

const Communicator* the_world = nullptr;
bool smoke_run = false;
std::function<void()> last_action = [] {};

class Silence final : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

const Communicator& world() { return *the_world; }
bool smoke() { return smoke_run; }
void at_end(std::function<void()> action) { last_action = std::move(action); }

}  // namespace halocline::benchmarks

int main(int argc, char** argv) {
  using namespace halocline::benchmarks;  // NOLINT(google-build-using-namespace)
  const halocline::Runtime runtime(argc, argv);
  the_world = &runtime.world();
  smoke_run = argc > 1 && std::string_view(argv[argc - 1]) == "--smoke";
  if (smoke_run) --argc;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  register_benchmarks();
  Silence silence;
  const std::size_t count =
      world().rank() == 0 ? benchmark::RunSpecifiedBenchmarks() : benchmark::RunSpecifiedBenchmarks(&silence);
  last_action();
  benchmark::Shutdown();
  return count > 0 ? 0 : 1;
}
