#include "cli/app.hpp"

#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/text.hpp>
#include <halocline/comm/runtime.hpp>

#include "cli/command_line.hpp"
#include "launch/signals.hpp"

namespace halocline::drivers {
namespace {

void print(const Report& report, bool as_json) {
  const std::string text = as_json ? to_text(report.json) + '\n' : report.text;
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

/// Runs `work`, and turns its failure into one message, however many ranks there are, and an exit status.
template <class Work>
int guarded(const Communicator* world, bool speaks, const Work& work) {
  const auto report = [&](const std::exception& error, int status) {
    if (speaks) print_error_line(fmt::format("halocline: {}", error.what()));
    // The launcher may end the one that speaks as soon as another has failed.
    if (!speaks && world == nullptr) std::this_thread::sleep_for(std::chrono::seconds(1));
    return status;
  };
  try {
    work();
    return 0;
  } catch (const InputError& error) {  // arguments are the same on every rank, and files are read through `agree`
    return report(error, 2);
  } catch (const AgreedError& error) {
    return report(error, 1);
  } catch (const std::exception& error) {
    if (world == nullptr || world->size() == 1) return report(error, 1);
    Runtime::fail(error.what());
  }
}

/// From version 5 on, Open MPI makes a segment in /dev/shm even for a process without a launcher, where nobody removes
/// it after a signal. Those versions start ranks through PMIx alone, so its absence shows that there are no others.
void keep_a_lone_process_out_of_shared_memory() {
  constexpr std::string_view open_mpi = "Open MPI v";
  const std::string library = mpi_library_name();
  if (!library.starts_with(open_mpi) || launched_ranks() > 1 || std::getenv("PMIX_RANK") != nullptr) return;
  const std::string version = library.substr(open_mpi.size());
  if (parse_integer(split_at(version, '.').front()) >= 5) setenv("OMPI_MCA_btl", "self", 1);
}

Report execute(Command& command, const Context& context) {
  if (command.stands_in()) return command.execute(context);  // the signals are the user's program's
  const SignalScope interruptions = end_cleanly_on_signals(context.speaks());
  context.do_on_root([&] { check_outputs(command.files()); });
  return command.execute(context);
}

/// Does what the command line asks for, in this process alone.
void run_alone(const CommandLine& line, Backend backend) {
  if (line.error()) std::rethrow_exception(line.error());
  if (line.command() == nullptr) return print({.text = line.help()}, false);
  const Report report = execute(*line.command(), {.backend = backend});
  print(report, line.json());
  if (!report.failure.empty()) throw Error(report.failure);
}

void run_together(const CommandLine& line, Backend backend, const Communicator& world) {
  const Communicator nodes = line.emulated_nodes().empty() ? world : emulate_nodes(world, line.emulated_nodes());
  const Report report = execute(*line.command(), {.backend = backend, .world = &nodes});
  if (world.rank() == 0) print(report, line.json());
  if (report.failure.empty()) return;
  world.barrier();  // a launcher may end the job as soon as one rank has failed
  throw AgreedError(report.failure);
}

}  // namespace

int run_app(int argc, char** argv, Backend backend) {
  explain_failed_allocations();
  const SignalScope file_sizes = survive_file_size_limit();
  const CommandLine line(argc, argv);
  const bool parallel = line.command() != nullptr && line.command()->parallel();

  // Login nodes may forbid MPI, so it starts only where it is needed.
  const bool stands_in = line.command() != nullptr && line.command()->stands_in();
  if (stands_in || (!parallel && launched_ranks() == 1))
    return guarded(nullptr, true, [&] { run_alone(line, backend); });

  int status = 0;
  const int start_status = guarded(nullptr, launched_rank() == 0, [&] {
    if (parallel) line.command()->prepare();
    keep_a_lone_process_out_of_shared_memory();
    const Runtime runtime(argc, argv, {.threads = parallel && on_host(backend) == Backend::openmp ? 0 : 1});
    const Communicator& world = runtime.world();
    status = guarded(&world, world.rank() == 0, [&] {
      if (parallel) return run_together(line, backend, world);
      world.agree([&] {
        if (world.rank() == 0) run_alone(line, backend);
      });
    });
  });
  return std::max(status, start_status);
}

}  // namespace halocline::drivers
