#include "study/settings.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/time_pattern.hpp>

#include "workloads/workload.hpp"

namespace halocline::drivers::study {
namespace {

constexpr Index max_cores = 1 << 22;

/// For what stands on a line of a job script, where a line break would begin a command.
void add_lines(Options& options, Options::Spec spec, std::vector<std::string>& lines) {
  spec.repeatable = true;
  options.value(spec, [spec, &lines](const std::string& given) {
    refuse_if(given.empty() || std::ranges::any_of(given, [](unsigned char c) { return std::iscntrl(c) != 0; }),
              spec.names + " takes one line of text");
    lines.push_back(given);
  });
}

/// Schedulers read their directives by rules of their own, so only what needs no quotes is taken.
void add_name(Options& options, const Options::Spec& spec, std::string& name) {
  options.value(spec, [spec, &name](const std::string& given) {
    const auto plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || std::string_view("+,-./:@_").find(static_cast<char>(c)) != std::string_view::npos;
    };
    refuse_if(given.empty() || !std::ranges::all_of(given, plain),
              spec.names + " takes a name of letters, digits and +,-./:@_");
    name = given;
  });
}

void add_layout_options(Options& options, Settings& settings) {
  options.flag("--strong", settings.strong, "The same work in every layout");
  options.flag("--weak", settings.weak, "Work in proportion to the cores; the given size is for the fewest");
  options.value({"--layouts", "A,B,...", "These nodes x ranks a node x threads"}, [&](const std::string& given) {
    for (const std::string_view text : split_at(given, ',')) settings.layouts.push_back(parse_layout(trim(text)));
  });
  const Options::Spec cores{"--cores", "P,P,...", "Every layout that uses one of these numbers of cores"};
  options.value(cores, [&settings, cores](const std::string& given) {
    for (const std::string_view text : split_at(given, ',')) {
      const Index count = parse_integer(trim(text)).value_or(0);
      if (count < 1 || count > max_cores)
        Options::refuse(cores, given, fmt::format("whole numbers from 1 to {}, with commas between", max_cores));
      settings.core_counts.push_back(static_cast<int>(count));
    }
  });
  options.integer({"--max-nodes", "N", "For --cores: no more nodes"}, settings.max_nodes, 1, max_cores);
  options.integer({"--max-threads", "T", "For --cores: no more threads a rank"}, settings.max_threads, 1, max_cores);
  options.integer({"--cores-per-node", "C", "The cores of a node (default: the machine file's, or those here)"},
                  settings.cores_per_node, 1, max_cores);
  options.integer({"--repeats", "N", "Runs of each layout (default 3, or 1 with --record)"}, settings.repeats, 1,
                  max_repeats);
  options.flag("--record", settings.records, "Keep a trace of each layout, for describe; ranks may then share cores");
}

void add_timing_options(Options& options, Settings& settings) {
  options.value({"--time-pattern", "REGEX", "Take the program's time from the first group of this, in its output"},
                [&](const std::string& given) {
                  logs::check_time_pattern(given);
                  settings.time_pattern = given;
                });
  options.choice({"--time-unit", "us|ms|s|min|h", "Of the pattern's times, or of timings without one (default s)"},
                 settings.time_unit);
  options.text({"--timings", "FILE.csv", "Run nothing, and take the times from this table"}, settings.timings_path);
  options.text({"--time-column", "NAME", "Its column of times, if that is not plain"}, settings.time_column);
}

void add_launch_options(Options& options, Settings& settings) {
  options.choice({"--launcher", "local|virtual|slurm", "Run here (default), on emulated nodes, or by job scripts"},
                 settings.launcher);
  options.text({"--mpirun", "'PROGRAM FLAGS'", "The launcher that starts the ranks, with any flags of yours"},
               settings.mpirun);
  options.text({"--link-rate", "RATE", "Of emulated nodes, such as 1gbit (default: no limit)"}, settings.link_rate);
  options.choice({"--bind", "close|spread|none", "Fill a socket first (default), deal ranks to all, or do not bind"},
                 settings.bind);
  options.flag("--smt", settings.smt, "Give each thread a hardware thread, not a whole core");
  options.duration({"--time-limit", "TIME", "Of one run, such as 90s, 20min or 1:30:00"}, settings.limit_seconds);
}

void add_folder_options(Options& options, Settings& settings) {
  options.choice({"--run-in", "own|here", "Each run in its own folder (default for job scripts), or all in this one"},
                 settings.run_in);
  add_lines(options, {"--bring", "PATH", "Link these into each run's folder (default: all that is here)"},
            settings.inputs);
  add_lines(options, {"--input-template", "FILE[=NAME]", "Copy these there, with their placeholders filled in"},
            settings.input_templates);
}

void add_batch_options(Options& options, BatchSettings& batch) {
  add_name(options, {"--account", "NAME", "For job scripts"}, batch.account);
  add_name(options, {"--partition", "NAME", "For job scripts"}, batch.partition);
  add_lines(options, {"--module", "NAME", "Load these modules in each job"}, batch.modules);
  add_lines(options, {"--directive", "TEXT", "Another #SBATCH line, as in --directive=--qos=short"}, batch.directives);
  add_lines(options, {"--setup", "LINE", "A line of shell for each job, after the modules"}, batch.setup);
  options.flag("--share-nodes", batch.shares_nodes, "Do not ask for whole nodes");
  options.non_negative({"--budget", "NODE_HOURS", "The most that all runs and time limits may add up to"},
                       batch.budget_node_hours);
  options.text({"--template", "FILE", "Your own job script, for any scheduler"}, batch.template_path);
  options.text({"--submit-with", "'PROGRAM FLAGS'", "Such as qsub (default sbatch)"}, batch.submit_with);
}

void add_model_options(Options& options, Settings& settings) {
  options.text({"--machine", "FILE", "Predict by this machine file"}, settings.machine_path);
  add_prediction_options(options, settings.prediction);
  const Options::Spec fit{"--fit", "all|P", "Fit the compute cost to the runs, or to those of up to P cores"};
  options.value(fit, [&settings, fit](const std::string& given) {
    settings.fit_cores = given == "all" ? std::numeric_limits<Index>::max() : parse_integer(given).value_or(0);
    if (*settings.fit_cores < 1) Options::refuse(fit, given, "all or a number of cores");
  });
  options.integer_or_auto({"--extrapolate", "auto|P", "Continue the model up to P cores (auto: 16 times the most run)"},
                          settings.reach_cores, 0, max_cores);
}

}  // namespace

void Settings::add_to(Options& options, bool has_workload) {
  add_layout_options(options, *this);
  if (!has_workload) {
    options.extents({"--size", "N[xN[xN]]", "What {size} stands for in the program's arguments"}, size);
    options.non_negative({"--size-power", "D", "The work goes as the size to this power (default 1)"}, size_power);
    options.decimal_mark(decimal_mark);
  }
  add_timing_options(options, *this);
  add_launch_options(options, *this);
  add_folder_options(options, *this);
  add_batch_options(options, batch);
  add_model_options(options, *this);
}

void Settings::check(bool has_workload, bool has_program) const {
  refuse_if(strong == weak, "give either --strong or --weak");
  const bool has_layouts = !layouts.empty() || !core_counts.empty();
  refuse_if(imports() && (has_program || has_layouts || uses_queue() || records),
            "--timings runs nothing, so it takes no program, layouts or job scripts");
  refuse_if(!imports() && !has_layouts, "name the layouts with --layouts 1x1x1,1x2x1,... or with --cores 1,2,...");
  refuse_if(!imports() && (!time_column.empty() || decimal_mark), "--time-column and --decimal need --timings");
  refuse_if(!has_program && !time_pattern.empty(), "--time-pattern is for a program of your own, after --");
  refuse_if(!time_unit.empty() && time_pattern.empty() && !imports(), "--time-unit needs --time-pattern or --timings");
  refuse_if(size_power == 0, "--size-power must be above 0");
  refuse_if(smt && bind == "none", "--smt is a way to bind, so it does not go with --bind none");

  refuse_if(launcher == "virtual" && uses_queue(), "--template writes job scripts, so it takes no --launcher virtual");
  refuse_if(!link_rate.empty() && launcher != "virtual", "--link-rate needs --launcher virtual");
  const bool for_jobs = !batch.account.empty() || !batch.partition.empty() || !batch.modules.empty() ||
                        !batch.directives.empty() || !batch.setup.empty() || batch.shares_nodes ||
                        batch.budget_node_hours;
  refuse_if(for_jobs && !uses_queue(),
            "--account, --partition, --module, --directive, --setup, --share-nodes and --budget need --launcher slurm");
  for (const std::string& line : batch.setup) {
    refuse_if(line.find("{repeat}") != std::string::npos && line.find("${repeat}") == std::string::npos,
              "--setup is done once for all of a job's runs, so it has no {repeat}");
  }
  refuse_if(names_inputs() && (run_in == "here" || imports()),
            "--bring and --input-template are for runs in their own folders");

  refuse_if(!machine_path.empty() && !has_workload,
            "--machine needs something to predict; describe the program, as in: scale app FILE.toml ... -- PROGRAM");
  refuse_if((fit_cores || prediction.homogeneous) && machine_path.empty(), "--fit and --homogeneous need --machine");
}

}  // namespace halocline::drivers::study
