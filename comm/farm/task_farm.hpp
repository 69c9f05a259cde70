#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halocline/comm/codec.hpp>
#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/farm.hpp>

namespace halocline {

/// How one task went.
struct TaskReport {
  int rank = 0;
  double seconds = 0;
  double processor_seconds = 0;  ///< Of the calling thread. Other processes do not add to it, so it makes a good cost.
  std::string failure;           ///< What it threw; empty if it has a result.
};

template <class Result>
struct TaskOutcome : TaskReport {
  std::optional<Result> result;
};

/// Rank 0, the master, deals independent tasks to the ranks, itself among them, and collects their results.
class TaskFarm {
 public:
  /// Collective, as is destruction.
  explicit TaskFarm(const Communicator& communicator);
  TaskFarm(TaskFarm&&) noexcept;
  TaskFarm& operator=(TaskFarm&&) noexcept;
  ~TaskFarm();

  /// Calls work(task) once for each of the master's `tasks`, on some rank. Collective, but only the master's tasks and
  /// options count, and only it gets the outcomes, in the order of the tasks. A task that throws has a failure in place
  /// of a result, as has one that takes or gives more than 1 GiB. `work` must not wait for other ranks.
  /// Throws InputError on every rank if the options do not fit the tasks.
  template <Sendable Task, class Work, Sendable Result = std::decay_t<std::invoke_result_t<Work&, const Task&>>>
  [[nodiscard]] std::vector<TaskOutcome<Result>> run(const std::vector<Task>& tasks, Work work,
                                                     const FarmOptions& options = {}) {
    std::vector<TaskOutcome<Result>> outcomes;
    run_encoded({.tasks = std::ssize(tasks),
                 .write_task = [&](Index task, std::string& bytes) { Codec<Task>::write(tasks[task], bytes); },
                 .work = [&](std::string_view task,
                             std::string& result) { Codec<Result>::write(work(Codec<Task>::read(task)), result); },
                 .keep =
                     [&](Index task, const TaskReport& report, std::string_view result) {
                       outcomes.resize(tasks.size());
                       static_cast<TaskReport&>(outcomes[task]) = report;
                       if (report.failure.empty()) outcomes[task].result.emplace(Codec<Result>::read(result));
                     }},
                options);
    return outcomes;
  }

  /// For `work` to call now and then, from the thread that called it; see FarmOptions::polled.
  void progress();

  /// What this rank has sent so far.
  [[nodiscard]] const Traffic& traffic() const;

 private:
  struct Encoded {
    Index tasks = 0;
    std::function<void(Index task, std::string& bytes)> write_task;
    std::function<void(std::string_view task, std::string& result)> work;
    std::function<void(Index task, const TaskReport& report, std::string_view result)> keep;
  };
  class Engine;

  void run_encoded(const Encoded& job, const FarmOptions& options);

  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
