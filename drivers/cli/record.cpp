#include <random>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/trace/recorder_protocol.hpp>

#include "cli/commands.hpp"
#include "launch/process.hpp"

namespace halocline::drivers {
namespace {

namespace fs = std::filesystem;
namespace protocol = trace::protocol;

fs::path find_recorder() {
  refuse_if(!built_with_mpi(), "this build has no MPI, so it has no recorder");
  const fs::path path = own_helper("recorder.so");
  if (!fs::exists(path)) throw Error(path.string() + ": the recorder is missing from this installation");
  if (path.string().find_first_of(": ;") != std::string::npos)
    throw Error(path.string() + ": a path with a space or a colon cannot be preloaded; install Halocline elsewhere");
  return path;
}

class RecordCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text(required("-o,--output", "DIR", "Where to keep the trace"), folder_);
  }

  [[nodiscard]] Arguments* wrapped_program() override { return &program_; }
  [[nodiscard]] bool stands_in() const override { return true; }

  /// Ends the process.
  Report execute(const Context& context) override {
    const Context own{.backend = context.backend, .quiet = protocol::launched_rank() != 0};
    const Invocation invocation = prepare_or_yield(own);
    const int status = stand_in_for(invocation);

    const std::string trouble = look_back();
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
    const bool stale = fs::exists(fs::path(folder_) / trace::file_name(0), ignored);
    if (!trouble.empty()) own.warn(trouble + (stale ? fmt::format("; {} still holds an earlier trace", folder_) : ""));
    end_as(status);
  }

 private:
  /// Why the program has left no recording, if the library could not say so itself.
  [[nodiscard]] std::string look_back() const {
    std::error_code ignored;
    if (fs::remove(scratch_ / protocol::foreign_mark, ignored)) {
      return fmt::format("nothing was intercepted: {} uses another MPI than {}, for which Halocline was built",
                         program_[0], mpi_library_name());
    }
    if (!fs::remove(scratch_ / protocol::seen_mark, ignored)) {
      return fmt::format("nothing was intercepted: {} started neither MPI nor Kokkos, or has them linked in statically",
                         program_[0]);
    }
    if (fs::is_empty(scratch_, ignored)) return "";
    return fmt::format("nothing was recorded: {} ended without MPI_Finalize or Kokkos::finalize", program_[0]);
  }

  /// The ranks cannot agree without starting MPI, which is the program's to start. So if the first has the same
  /// trouble, the launcher is given time to end the others before they repeat it.
  Invocation prepare_or_yield(const Context& context) {
    try {
      return invocation(context);
    } catch (const std::exception&) {
      if (context.quiet) std::this_thread::sleep_for(std::chrono::seconds(5));
      throw;
    }
  }

  Invocation invocation(const Context& context) {
    refuse_if(program_.empty(), "name the program, as in: mpirun -np 4 halocline record -o DIR -- PROGRAM ARGS");
    const std::optional<fs::path> found = find_program(program_[0]);
    refuse_if(!found || fs::is_directory(*found), "cannot find a program '{}' to run", program_[0]);
    const std::string stem = found->stem();
    refuse_if(stem == "mpirun" || stem == "mpiexec" || stem == "srun",
              "the launcher goes first, as in: {} ... halocline record -o DIR -- PROGRAM ARGS", stem);
    const std::string library = find_recorder();
    create_folder(folder_);
    check_outputs({.outputs = {trace_output(folder_)}});
    const fs::path folder = fs::absolute(folder_);
    scratch_ = folder / fmt::format(".{}-{:08x}", protocol::launched_rank(), std::random_device{}());
    fs::create_directory(scratch_);

    const std::string preloaded = environment_variable("LD_PRELOAD");
    Invocation invocation{program_,
                          {fmt::format("LD_PRELOAD={}{}{}", library, preloaded.empty() ? "" : ":", preloaded),
                           fmt::format("{}={}", protocol::folder_variable, folder.string()),
                           fmt::format("{}={}", protocol::scratch_variable, scratch_.string()),
                           // The address sanitizer would refuse to come second.
                           "ASAN_OPTIONS=verify_asan_link_order=0:" + environment_variable("ASAN_OPTIONS")}};
    const auto& tools = protocol::kokkos_tool_variables;
    if (std::ranges::all_of(tools, [](const char* name) { return environment_variable(name).empty(); })) {
      for (const char* name : tools) invocation.environment.push_back(fmt::format("{}={}", name, library));
    } else {
      context.warn("another Kokkos tool is set in the environment, so kernels will not be recorded");
    }
    return invocation;
  }

  std::string folder_;
  Arguments program_;
  fs::path scratch_;
};

}  // namespace

std::unique_ptr<Command> make_record() { return std::make_unique<RecordCommand>(); }

}  // namespace halocline::drivers
