#include "workloads/workload.hpp"

#include <halocline/comm/operation_probe.hpp>
#include <halocline/mpi_models/pattern.hpp>

#include "workloads/job_clock.hpp"

namespace halocline::drivers {
namespace {

class Pattern final : public Workload, public Runnable {
 public:
  Pattern()
      : Workload(
            {"pattern", "One of MPI's operations among all ranks", "pattern --op allreduce --bytes 1024", {"bytes"}}) {}

  void add_options(Options& options) override {
    options.choice({"--op", "sendrecv|allreduce|bcast|allgather|alltoall|gather|barrier",
                    "As the Intel MPI Benchmarks define it (default sendrecv, a periodic shift along the ranks)"},
                   name_);
    options.integer({"--bytes", "N", "Of one rank; in an all-to-all, for each other rank (default 8)"}, bytes_, 0,
                    OperationLoop::max_bytes);
    options.integer({"--calls", "N", "How many to time (default: 1000, and fewer beyond 40 MiB in all)"}, calls_, 1,
                    1'000'000'000);
  }

  void load(const Context&) override {
    operation_ = find_operation(name_).value_or(operation_);
    if (operation_ == MpiOperation::barrier) bytes_ = 0;
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions& options) const override {
    refuse_if(options.work_seconds.has_value(), "a pattern has no computation for --work-seconds to price");
    const auto ranks = static_cast<int>(placement.size());
    return {settings(), pattern_schedule(operation_, bytes_, ranks), memory_on(ranks)};
  }

  [[nodiscard]] bool threaded() const override { return false; }

  [[nodiscard]] Outcome run(const Context& context, const Machine*) const override {
    const Communicator& world = *context.world;
    context.check_memory("with its buffers", memory_on(world.size()));
    OperationLoop loop(world, operation_, bytes_);
    const bool right = world.all_reduce(std::int64_t{loop.check() ? 1 : 0}, Reduction::min) == 1;
    std::uint64_t checksum = 0;
    for (const std::byte byte : loop.received()) checksum = checksum * 0x100000001b3 + std::to_integer<unsigned>(byte);
    context.share(checksum);

    const double moved = OperationLoop::memory_bytes(operation_, bytes_, world.size()) / 2;
    const Index calls = calls_ > 0 ? calls_ : static_cast<Index>(std::clamp((40 << 20) / (moved + 1), 2.0, 1000.0));
    JobClock clock(context);
    for (Index call = 0; call < calls; ++call) loop.call();
    Outcome outcome{.settings = settings(),
                    .seconds = clock.stop() / static_cast<double>(calls),
                    .checksum = checksum,
                    .result = {{"calls", calls}},
                    .failure = right ? "" : "a rank did not receive what the others sent"};
    if (operation_ == MpiOperation::sendrecv && world.size() > 1) {
      const Placement& seats = world.topology().placement;
      outcome.traffic[mechanism_between(seats[world.rank()], seats[(world.rank() + 1) % world.size()],
                                        Transport::message)] = {1, static_cast<std::uint64_t>(bytes_)};
    }
    return outcome;
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {}; }

 private:
  [[nodiscard]] Json settings() const { return {{"op", name_}, {"bytes", bytes_}}; }
  [[nodiscard]] std::function<double(int)> memory_on(int ranks) const {
    return [bytes = OperationLoop::memory_bytes(operation_, bytes_, ranks)](int) { return bytes; };
  }

  std::string name_ = "sendrecv";
  MpiOperation operation_ = MpiOperation::sendrecv;
  Index bytes_ = 8;
  Index calls_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_pattern() { return std::make_unique<Pattern>(); }

}  // namespace halocline::drivers
