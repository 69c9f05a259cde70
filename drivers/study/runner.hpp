#pragma once

#include "launch/launcher.hpp"
#include "study/study.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::study {

/// Keeps two processes from doing the same runs. It ends with the process, however that ends. Where the file system has
/// no locks, it is always held.
class Claim {
 public:
  explicit Claim(const std::filesystem::path& path);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

/// The user's --mpirun, or else `usual`, binding as the study asks.
Launcher adapt(const Study& study, Launcher usual);

/// The same inside a job, for this layout. Throws Error if none works.
Launcher job_launcher(const Study& study, const Point& point);

/// All that starts one run.
Invocation invocation_for(const Study& study, const Point& point, const Launcher& launcher);

/// After which a run is ended; infinite for a local one, unless the user gave a limit.
double limit_seconds(const Study& study, const Point& point);

/// Does one run and stores its result, which may be a failure. If this process is ended meanwhile, so is the run, and
/// nothing is stored. Returns a line for people.
std::string perform(const Study& study, const Point& point, int repeat, Invocation invocation, bool bound);

// Running a study from this process: on this node, in the allocation round it, or on emulated nodes.

/// By point, for those with runs to do. Throws InputError for a layout that cannot run here.
std::vector<Launcher> find_launchers(const Context& context, const Study& study, const Allocation& here);

/// Does the runs that have no result. The layouts take turns, so that a slow spell of the machine touches each a
/// little.
void run_here(const Context& context, const Study& study, const std::vector<Launcher>& launchers);

}  // namespace halocline::drivers::study
