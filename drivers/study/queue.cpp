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

/// From "Submitted batch job 17" or "17;cluster", wherever a site's greetings put it.
std::string job_id_in(std::string_view answer) {
  std::string_view id;
  for (const std::string_view line : split_at(answer, '\n')) {
    const auto words = words_of(line);
    if (line.starts_with("Submitted batch job") && words.size() > 3) id = words[3];
    if (words.size() == 1 && parse_integer(split_at(line, ';')[0])) id = split_at(line, ';')[0];
  }
  return std::string(id.empty() ? trim(answer) : id);
}

}  // namespace

std::vector<Layout> queued_layouts(const Study& study) {
  std::map<std::string, Layout, std::less<>> submitted;
  for (const Point& point : study.points) {
    const auto path = study.job_file(point.layout, "id");
    if (std::filesystem::exists(path) && !missing_repeats(study, point).empty())
      submitted.emplace(trim(read_text(path)), point.layout);
  }
  if (submitted.empty() || !is_slurm(study)) return {};
  const std::string listing =
      must_run({{"squeue", "--noheader", "--all", "--format=%i", fmt::format("--user={}", getuid())}}, answer_seconds);
  std::vector<Layout> layouts;
  for (const std::string_view id : words_of(listing)) {
    if (const auto found = submitted.find(id); found != submitted.end()) layouts.push_back(found->second);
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
