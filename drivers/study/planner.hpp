#pragma once

// What a study runs in each layout, and what the model expects of it.

#include <map>
#include <memory>

#include "launch/launcher.hpp"
#include "study/study.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::study {

/// Doubling the cores up to the settings' reach: first on a node, while they fit `cores_per_node`, and then the nodes.
std::vector<Layout> layouts_beyond(Layout largest, const Settings& settings, Index cores_per_node);

/// Whatever is wrong with the user's request throws InputError.
class Planner {
 public:
  /// The study must outlive it.
  Planner(const Context& context, Study& study, std::optional<Machine> machine);

  /// Those that the settings list, and those that use their core counts.
  [[nodiscard]] std::vector<Layout> layouts(const Allocation& here);
  /// Sets the study's points, and how its work grows from its `base_cores`.
  void lay_out(const std::vector<Layout>& layouts);
  /// The same from the user's table.
  void import_timings();
  /// Sets the points' forecasts and the study's model. A fit needs `runs`.
  void predict(const Runs& runs);

 private:
  /// The time on one core of the job as it was given, from runs with so many threads and at most so many cores.
  struct Fit {
    int threads = 1;
    std::int64_t most_cores = 1;
    double work_seconds = 1;
  };
  using Fits = std::vector<Fit>;

  [[nodiscard]] Index cores_per_node() const;
  const Workload& workload_with(const Given& options);
  Growth growth_in(const Layout& layout);
  Given options_in(const Layout& layout);
  Point point_in(const Layout& layout);
  /// Without fits, the computation costs what the machine file says.
  Prediction prediction_for(const Point& point, const Fits& fits);
  Fit fit(const std::vector<std::pair<const Point*, double>>& measured);
  Fits fit_by_threads(const Runs& runs);
  void predict_by_machine(const Fits& fits);

  Context context_;
  Study& study_;
  const Settings& settings_;
  std::optional<Machine> machine_;
  std::map<Given, std::unique_ptr<Workload>> workloads_;  // loading one may read a large file
};

}  // namespace halocline::drivers::study
