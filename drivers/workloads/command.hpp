#pragma once

#include "formats/outputs.hpp"
#include "report/text.hpp"
#include "workloads/context.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers {

class Command {
 public:
  virtual ~Command() = default;

  virtual void add_options(Options& options) = 0;
  /// Its outputs, and the inputs that they could replace. They are checked before it is executed.
  [[nodiscard]] virtual Files files() const { return {}; }
  /// Whether it runs on every rank, with MPI and Kokkos started. Otherwise it runs in one process, without them.
  [[nodiscard]] virtual bool parallel() const { return false; }
  /// Called before MPI starts, if `parallel`.
  virtual void prepare() {}
  /// Where the words after `--` go, in a command that runs the user's program.
  [[nodiscard]] virtual Arguments* wrapped_program() { return nullptr; }
  /// Whether each rank executes it by itself, without MPI, in that program's stead.
  [[nodiscard]] virtual bool stands_in() const { return false; }
  /// Only rank 0's report is shown, but a failure must be in every rank's.
  virtual Report execute(const Context& context) = 0;
};

}  // namespace halocline::drivers
