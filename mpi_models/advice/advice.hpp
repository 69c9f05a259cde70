#pragma once

// Which nodes x ranks x threads to ask for.

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halocline/mpi_models/simulator.hpp>

namespace halocline {

/// What a job may ask for.
struct Allowance {
  static constexpr int any = std::numeric_limits<int>::max();

  int cores = 1;
  int max_nodes = any;
  int cores_per_node = any;
  int max_threads = any;
  double memory_bytes_per_node = 0;  ///< 0 for any.
  int ranks = any;                   ///< In all, for a program that takes no other number.
};

/// Every layout that uses exactly the cores, by rising nodes and then rising threads.
std::vector<Layout> layouts_for(const Allowance& allowance);

/// The most cores, up to those allowed, that divide evenly among the fewest nodes that can hold them.
int even_cores(const Allowance& allowance);

/// Among layouts of equally many cores: those on the fewest nodes, those on the most, and those between.
enum class LayoutClass : std::uint8_t { coupled, combined, scattered };

std::string_view name_of(LayoutClass layout_class);
LayoutClass classify(const Layout& layout, std::span<const Layout> all);

/// The largest loss: `imbalance`, a mechanism, `waiting`, `threads` or `crowding`. If together they take at most a
/// twentieth of the time, `compute`. Waiting for another rank's messages counts for their mechanism.
std::string_view limit_of(const Prediction& prediction);

/// A workload in one layout.
struct Job {
  Schedule schedule;
  std::function<double(int rank)> memory_bytes;
};

/// The most that the ranks of any one node take.
double memory_per_node(const Job& job, const Placement& placement);

struct Candidate {
  Layout layout;
  Prediction prediction;
  double memory_bytes_per_node = 0;
  LayoutClass layout_class = LayoutClass::coupled;
  bool tied = false;  ///< With the best: their doubts, or 2 % of noise, could change their order.
};

struct Advice {
  struct LeftOut {
    Layout layout;
    std::string reason;
  };

  std::vector<Candidate> ranked;  ///< Best first. Of equally fast ones, that on fewer nodes comes first.
  std::vector<LeftOut> left_out;
  /// By rising cores, which double from 1 to four times the allowance's. At each, the best of a few layouts: those
  /// most like the best one, and some on the fewest nodes.
  std::vector<Candidate> scaling;
  /// The last of those that pays: since the one before that did, each doubling has saved a quarter of the time.
  std::size_t last_paying = 0;
};

/// `job_in` throws InputError for a layout that it cannot take. Such layouts are left out, as are those that do not
/// fit the memory, leave ranks without work, or need costs that the machine lacks. Throws InputError if none remains.
/// With several `workers`, so many threads call `job_in` at once.
Advice advise(const std::function<Job(const Layout&, const Placement&)>& job_in, const Machine& machine,
              const Allowance& allowance, const PredictionOptions& options = {}, int workers = 1);

}  // namespace halocline
