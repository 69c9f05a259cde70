#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include <halocline/base/files.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>

#include "launch/venue.hpp"
#include "study/jobs.hpp"

namespace halocline::drivers::study {
namespace {

constexpr double answer_seconds = 300;

Invocation submitter(const Study& study) { return Invocation::of_words(study.settings.batch.submit_with); }

bool is_slurm(const Study& study) {
  return std::filesystem::path(submitter(study).arguments.at(0)).filename() == "sbatch";
}

/// "17", or "17;cluster", from an answer such as "Submitted batch job 17 on cluster c", wherever a site's greetings put
/// it.
std::string job_id_in(std::string_view answer) {
  std::string id;
  for (const std::string_view line : split_at(answer, '\n')) {
    const auto words = words_of(line);
    if (line.starts_with("Submitted batch job") && words.size() > 3)
      id = words.size() > 6 && words[5] == "cluster" ? fmt::format("{};{}", words[3], words[6]) : std::string(words[3]);
    if (words.size() == 1 && parse_integer(split_at(line, ';')[0])) id = words[0];
  }
  return id.empty() ? std::string(trim(answer)) : id;
}

/// All of the user's, on that cluster or else on the usual one. Their own settings for squeue would hide some.
std::string queued_ids(const std::string& cluster) {
  Invocation squeue{{"env"}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const std::string_view setting = *entry; setting.starts_with("SQUEUE_"))
      squeue = squeue.with({"-u", std::string(setting.substr(0, setting.find('=')))});
  }
  squeue = squeue.with(
      {"-u", "SLURM_CLUSTERS", "squeue", "--noheader", "--all", "--format=%i", fmt::format("--user={}", getuid())});
  return must_run(cluster.empty() ? squeue : squeue.with({"--clusters=" + cluster}), answer_seconds);
}

}  // namespace

std::vector<Layout> queued_layouts(const Study& study) {
  std::map<std::string, std::string> listings;  // by cluster
  std::vector<Layout> layouts;
  for (const Point& point : study.points) {
    const auto path = study.job_file(point.layout, "id");
    if (!is_slurm(study) || !std::filesystem::exists(path) || missing_repeats(study, point).empty()) continue;
    const std::string stored = read_text(path);
    const std::vector<std::string_view> parts = split_at(trim(stored), ';');
    const std::string cluster(parts.size() > 1 ? parts[1] : "");
    if (!listings.contains(cluster)) listings[cluster] = queued_ids(cluster);
    if (std::ranges::count(words_of(listings[cluster]), parts[0]) > 0) layouts.push_back(point.layout);
  }
  return layouts;
}

void submit(const Context& context, const Study& study, const std::vector<BatchJob>& jobs) {
  const std::vector<Layout> queued = queued_layouts(study);
  for (const BatchJob& job : jobs) {
    const Layout& layout = job.point->layout;
    if (std::ranges::count(queued, layout) > 0) {
      context.note("{} is in the queue already", to_string(layout));
      continue;
    }
    Invocation invocation = submitter(study).with({study.job_file(layout, "sh")});
    invocation.directory = study.job_file(layout, "sh").parent_path();  // the jobs' logs go there
    const std::string id = job_id_in(must_run(invocation, answer_seconds));
    write_text(study.job_file(layout, "id"), id + '\n');
    context.note("submitted {} as {}", to_string(layout), id);
  }
}

void await_jobs(const Study& study) {
  const auto unfinished = [&](const Point& point) { return !missing_repeats(study, point).empty(); };
  for (const Stopwatch watch;
       is_slurm(study) ? !queued_layouts(study).empty() : std::ranges::any_of(study.points, unfinished);) {
    // Schedulers serve many users, so a long wait asks seldom.
    std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(watch.seconds() / 10, 1.0, 60.0)));
  }
}

}  // namespace halocline::drivers::study
