#include "study/runner.hpp"

#include <cmath>
#include <thread>

#include <Kokkos_Macros.hpp>
#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <halocline/base/statistics.hpp>
#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/logs/time_pattern.hpp>

#include "launch/search.hpp"
#include "study/inputs.hpp"
#include "study/run_folder.hpp"
#include "study/witness.hpp"

namespace halocline::drivers::study {
namespace {

namespace fs = std::filesystem;

constexpr double blind_limit_seconds = 1800;
constexpr double least_blind_limit_seconds = 300;

std::string date_of(std::time_t time) { return fmt::format("{:%FT%TZ}", fmt::gmtime(time)); }

std::string first_line(std::string_view text) { return std::string(trim(split_at(text, '\n')[0])); }

/// The line of its errors that is most likely to give the cause.
std::string cause_in(std::string_view errors, std::string_view output) {
  for (const std::string_view word : {"halocline: ", "error", ""}) {
    for (const std::string_view text : {errors, output}) {
      for (const std::string_view line : split_at(text, '\n')) {
        const std::string lower = lower_case(trim(line));
        if (lower.find(word) == std::string::npos || lower.find("warning") != std::string::npos) continue;
        if (lower.find_first_not_of("-=") != std::string::npos) return fmt::format(": {:.200}", trim(line));
      }
      if (word.empty()) return "";  // the first line of the output says nothing
    }
  }
  return "";
}

Json versions(const Study& study, const Point& point, const Invocation& invocation) {
  Json json{{"halocline", HALOCLINE_VERSION}};
  if (study.runs_workload())
    json.update({{"mpi", mpi_library_name()}, {"kokkos", KOKKOS_VERSION}, {"compiler", __VERSION__}});
  const auto path = study.runs_workload() ? own_program() : find_program(point.arguments[0]).value_or("");
  if (struct stat file{}; stat(path.c_str(), &file) == 0)
    json["program"] = fmt::format("{}, {} bytes, of {}", path.string(), file.st_size, date_of(file.st_mtime));
  if (const Finished asked = run_process({{invocation.arguments[0], "--version"}}, 20); asked.succeeded)
    json["launcher"] = first_line(asked.output);
  if (utsname system{}; uname(&system) == 0) json["system"] = fmt::format("{} {}", system.sysname, system.release);
  if (const std::string modules = environment_variable("LOADEDMODULES"); !modules.empty()) json["modules"] = modules;
  return json;
}

/// Fills in the record from a workload's JSON, which also tells the layout as MPI saw it. Throws Error.
void read_result(const std::string& output, const Layout& asked, Json& record) {
  std::vector<Json> results;
  for (const std::string_view line : split_at(output, '\n')) {
    if (const std::size_t at = line.find(R"({"format":"halocline-run/)"); at != std::string_view::npos)
      results.push_back(Json::parse(line.substr(at), nullptr, false));
  }
  if (results.size() > 1) {
    throw Error(fmt::format("the launcher started {} jobs of their own, so it is not that of {}", results.size(),
                            mpi_library_name()));
  }
  if (results.empty() || !results[0].is_object()) throw Error("it printed no result");
  const Json& run = results[0];
  if (run.at("nodes") != asked.nodes || run.at("ranks") != asked.ranks() || run.at("threads") != asked.threads) {
    record["flags"].push_back(fmt::format("the workload found {} rank(s) of {} thread(s) on {} node(s)",
                                          run.at("ranks").dump(), run.at("threads").dump(), run.at("nodes").dump()));
  }
  if (run.contains("emulated")) record["emulated"] = run["emulated"];
  record.update({{"seconds", std::max(run.at("seconds").get<double>(), 1e-9)}, {"timed_by", "workload"}, {"run", run}});
}

/// Throws Error.
void read_time(const Settings& settings, const Finished& finished, Json& record) {
  const double unit = duration_unit(settings.time_unit).value_or(1);
  logs::FoundTime found = logs::find_time(settings.time_pattern, finished.output, unit);
  if (found.lines == 0) found = logs::find_time(settings.time_pattern, finished.errors, unit);
  if (found.lines == 0) throw Error(fmt::format("no line of its output matches '{}'", settings.time_pattern));
  record.update({{"seconds", found.seconds}, {"timed_by", "pattern"}, {"matching_lines", found.lines}});
}

Json nodes_json(const Testimony& testimony) {
  Json nodes = Json::array();
  for (const Node& node : testimony.nodes) nodes.push_back(node_json(node));
  return nodes;
}

}  // namespace

Claim::Claim(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      held_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {}

Claim::~Claim() { close(descriptor_); }

Launcher adapt(const Study& study, Launcher usual) {
  const Settings& settings = study.settings;
  Launcher launcher = settings.mpirun.empty() ? std::move(usual) : named_launcher(settings.mpirun, usual);
  launcher.binds = launcher.binds && settings.bind != "none";
  launcher.spreads = settings.bind == "spread";
  launcher.smt = settings.smt;
  if (!launcher.spreads) launcher.sockets = 1;
  return launcher;
}

Launcher job_launcher(const Study& study, const Point& point) {
  const Hardware node = local_hardware();
  const Launcher wanted = adapt(study, {.sockets = node.sockets, .cores = node.cores});
  if (!study.settings.mpirun.empty()) return wanted;
  return find_job_launcher(wanted, point.layout, study.runs_workload() ? "" : point.arguments[0]);
}

Invocation invocation_for(const Study& study, const Point& point, const Launcher& launcher) {
  Invocation invocation = launcher.command(point.layout).with({"scale-rank", "--"});
  const std::string trace = study.trace_folder(point.layout);
  if (study.settings.records && !study.runs_workload())
    invocation = invocation.with({own_program(), "record", "-o", trace, "--"});
  if (!study.runs_workload()) return invocation.with(point.arguments);
  invocation = invocation.with({own_program(), "run", study.workload}).with(point.arguments);
  if (study.settings.records) invocation = invocation.with({"--trace", trace});
  return (study.tunes ? invocation.with({"--machine", study.machine_file()}) : invocation).with({"--json"});
}

double limit_seconds(const Study& study, const Point& point) {
  if (study.settings.limit_seconds) return *study.settings.limit_seconds;
  if (!study.settings.uses_queue()) return INFINITY;
  // A prediction leaves out start-up and files.
  if (point.forecast) return std::ceil(3 * point.forecast->high_seconds + 60);
  // Even a program that scales poorly is taken to halve its time on four times the cores.
  const double gain =
      study.settings.weak
          ? 1
          : std::sqrt(static_cast<double>(point.layout.cores()) / static_cast<double>(study.base_cores));
  return std::clamp(std::ceil(blind_limit_seconds / gain), least_blind_limit_seconds, blind_limit_seconds);
}

std::string perform(const Study& study, const Point& point, int repeat, Invocation invocation, bool bound) {
  const RunFolder folder(study, point, repeat);
  if (const fs::path launcher = invocation.arguments[0]; launcher.has_parent_path())
    invocation.arguments[0] = study.directory / launcher;
  invocation.arguments = folder.adapt(invocation.arguments);
  invocation.directory = folder.path();
  Json record{{"format", run_format},
              {"layout", to_string(point.layout)},
              {"repeat", repeat},
              {"command", invocation.str()},
              {"versions", versions(study, point, invocation)},
              {"started", date_of(std::time(nullptr))}};
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID"}) {
    if (const std::string job = environment_variable(name); !job.empty()) record.emplace("job", job);
  }
  const InputWatch files(study, point, folder.path());
  const Stopwatch watch;
  Finished finished = run_process(invocation, limit_seconds(study, point), study.run_file(point.layout, repeat, ""));
  record["launcher_seconds"] = watch.seconds();
  record["inputs"] = files.inputs();
  const std::vector<std::string> shared = folder.tidy();
  Testimony testimony = hear(finished.errors);
  if (testimony.nodes.empty()) testimony = hear(finished.output);
  record.update({{"processor", testimony.processor},
                 {"nodes", nodes_json(testimony)},
                 {"flags", testimony.flags(point.layout, bound, study.settings.smt)}});
  if (!testimony.emulated.empty()) record["emulated"] = testimony.emulated;

  std::string line = fmt::format("{}, run {} of {}: ", to_string(point.layout), repeat, study.settings.repeats);
  try {
    if (finished.timed_out) throw Error(finished.ending);
    if (!finished.succeeded || testimony.failed)
      throw Error((finished.succeeded ? "a rank failed" : finished.ending) +
                  cause_in(finished.errors, finished.output));
    if (study.runs_workload()) {
      read_result(finished.output, point.layout, record);
    } else if (!study.settings.time_pattern.empty()) {
      read_time(study.settings, finished, record);
    } else {
      record.update({{"seconds", testimony.seconds > 0 ? Json(testimony.seconds) : record["launcher_seconds"]},
                     {"timed_by", "clock"}});
    }
    line += format_seconds(record["seconds"]);
    if (const int lines = record.value("matching_lines", 1); lines > 1)
      line += fmt::format(", by the last of {} matching lines", lines);
    for (const Json& flag : record["flags"]) line += "; " + flag.get<std::string>();
  } catch (const Error& error) {
    // A scheduler that ends the job may reach the run before this process. That run has not failed, and is to be done.
    if (!finished.succeeded && study.settings.uses_queue()) std::this_thread::sleep_for(std::chrono::seconds(3));
    record["failure"] = error.what();
    line += fmt::format("failed: {}", error.what());
  }
  if (!shared.empty())
    line += fmt::format("; it wrote to {}, which all runs share; name only their inputs with --bring",
                        joined(shared, ", "));
  write_json(study.run_file(point.layout, repeat, "json"), record);
  return line;
}

}  // namespace halocline::drivers::study
