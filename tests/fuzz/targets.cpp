#include "fuzz/targets.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/tables/units.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>
#include <halocline/mpi_models/logs/timings.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "cli/report_inputs.hpp"
#include "formats/checkpoint_file.hpp"
#include "formats/columns.hpp"
#include "launch/rank_files.hpp"
#include "report/machine_text.hpp"
#include "report/sections.hpp"
#include "study/placeholders.hpp"
#include "study/witness.hpp"
#include "workloads/balance/balance.hpp"
#include "workloads/farm/farm.hpp"
#include "workloads/mlfit/files.hpp"
#include "workloads/rlnc/files.hpp"
#include "workloads/workload.hpp"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using namespace drivers;  // NOLINT(google-build-using-namespace)

const Context quiet{.quiet = true};

class Scratch {
 public:
  Scratch() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(folder_); }

  [[nodiscard]] fs::path operator/(const std::string& name) const { return fs::path(folder_) / name; }

 private:
  std::string folder_ = fs::temp_directory_path() / "halocline-fuzz-XXXXXX";
};

const Scratch scratch;

std::string saved(std::string_view bytes, const std::string& name = "input") {
  const fs::path path = scratch / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

/// Tries them all.
template <class... Readers>
bool any_takes(const Readers&... readers) {
  const auto takes = [](const auto& reader) {
    try {
      static_cast<void>(reader());
      return 1;
    } catch (const InputError&) {
      return 0;
    }
  };
  return (takes(readers) + ...) > 0;
}

bool drain(const std::unique_ptr<ColumnReader>& reader) {
  while (!reader->next().empty()) {
  }
  return true;
}

Prediction predict(const std::string& name, const Arguments& options, const Machine& machine, int ranks) {
  const std::unique_ptr<Workload> workload = make_workload(name, options);
  workload->load(quiet);
  const Placement placement = place({ranks, 1, 1}, 1);
  return simulate(workload->plan(machine, placement, {}).schedule, placement, machine);
}

Machine plain_machine() {
  Machine machine{.compute = {{"copy", {{.seconds_per_unit = 1e-10}}}}};
  for (const Mechanism mechanism : all_mechanisms) machine.links[mechanism].one_way.segments = {{0, 1e-6, 1e-9}};
  return machine;
}

Report report_on(const fs::path& input) { return report::write_report(quiet, {input}, scratch / "report.html"); }

bool benchmark_logs(std::string_view bytes) {
  const std::string path = saved(bytes);
  return any_takes([&] { return fit_curve(logs::read_ping_pong(read_text(path), path, {}).samples); },
                   [&] { return logs::read_message_rates(read_text(path), path); },
                   [&] { return pool_runs(logs::read_suite_log(read_text(path), path, 2, 4).runs); });
}

bool tables(std::string_view bytes) {
  const std::string path = saved(bytes);
  return any_takes([&] { return drain(open_columns(path, {"x", "y"}, {})); },
                   [&] { return rlnc::read_dataset(quiet, {.path = path, .target = "y"}); });
}

bool matrices(std::string_view bytes) {
  const std::string path = saved(bytes);
  return any_takes([&] { return farm::read_drift(path, {}); }, [&] { return balance::read_background(path); });
}

bool timings(std::string_view bytes) {
  return any_takes([&] { return logs::read_timings(saved(bytes)); });
}

bool lists(std::string_view bytes) {
  std::string text(bytes);
  const std::string path = saved(bytes);
  std::vector<farm::Level> levels{{1e-3}};
  static_cast<void>(parse_duration(text));
  static_cast<void>(study::fill(text, study::placeholders_of({}, {})));
  return any_takes([&] { farm::read_costs(path, 3, levels); }, [&] { return read_nodes_of_ranks(path, 4); },
                   [&] { return parse_layout(bytes); },
                   [&] {
                     const study::Testimony heard = study::hear(text);
                     static_cast<void>(heard.flags({}, true, false));
                     refuse_if(heard.nodes.empty(), "no rank spoke");
                   });
}

bool arrays(std::string_view bytes) {
  const std::string path = saved(bytes, "input.npy");
  return any_takes([&] { return drain(open_columns(path, {"x", "y"}, {})); },
                   [&] { return report::field_section(path); });
}

bool machines(std::string_view bytes) {
  return any_takes([&] {
    const Machine machine = parse_machine(bytes, "input");
    const std::string written = format_machine(machine);
    try {
      if (format_machine(parse_machine(written, "output")) != written) throw Error("it changes when it is written");
    } catch (const Error& error) {
      throw std::logic_error(error.what());
    }
    static_cast<void>(misspelt_keys(machine));
    static_cast<void>(describe_machine(machine));
    static_cast<void>(report::machine_section(machine, "input"));
    any_takes([&] { return predict("heat", {"--size", "64x64", "--steps", "4"}, machine, 2); });
  });
}

bool stored_states(std::string_view bytes) {
  const std::string path = saved(bytes);
  return any_takes([&] { return rlnc::read_ensemble(path); },
                   [&] { return parse_checkpoint_head(read_checkpoint_head(path), path); });
}

bool models(std::string_view bytes) {
  return any_takes([&] { return likelihood::parse_model(bytes, "input").scaled_to(100).free_samples(); });
}

bool descriptions(std::string_view bytes) {
  return any_takes([&] { return predict("app", {saved(bytes)}, plain_machine(), 4); });
}

/// The input is the ranks' files, one after another.
bool traces(std::string_view bytes) {
  fs::remove_all(scratch / "trace");
  int ranks = 0;
  for (; !bytes.empty() && ranks < 4; ++ranks) {
    const std::string_view file = bytes.substr(0, bytes.find("halocline-trace/", 1));
    saved(file, "trace/rank-" + std::to_string(ranks) + ".trace");
    bytes.remove_prefix(file.size());
  }
  return any_takes([&] { return report::trace_section(scratch / "trace", 1 << 20); },
                   [&] { return predict("recording", {scratch / "trace"}, plain_machine(), std::max(ranks, 1)); });
}

bool results(std::string_view bytes) {
  return any_takes([&] { return report_on(saved(bytes, "results/study.json")); });
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> targets{
      {"app", descriptions},    {"list", lists},   {"log", benchmark_logs}, {"machine", machines},
      {"matrix", matrices},     {"model", models}, {"npy", arrays},         {"result", results},
      {"state", stored_states}, {"table", tables}, {"timings", timings},    {"trace", traces}};
  return targets;
}

}  // namespace halocline::test
