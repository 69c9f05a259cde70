#include "workloads/checkpoints.hpp"

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/statistics.hpp>

#include "launch/signals.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers {
namespace {

/// The ranks look for a signal about this often: soon enough for mpirun's second of grace, and too seldom to cost time.
constexpr double slice_seconds = 0.05;

}  // namespace

Checkpoints::Checkpoints(const Context& context, Course course) : context_(context), course_(std::move(course)) {
  const std::string& path = context.checkpoint_path;
  if (path.empty()) return;
  const std::string head =
      context.from_root([&] { return std::filesystem::exists(path) ? read_checkpoint_head(path) : std::string(); });
  if (!head.empty()) {
    const Checkpoint& stored = stored_.emplace(parse_checkpoint_head(head, path));
    for (const std::string& key : course_.inherited) {
      Json& own = course_.job[key];
      if (const Json theirs = stored.job.value(key, own); theirs.is_number() == own.is_number()) own = theirs;
    }
    check_same_job(stored);
  }
  context.do_on_root([&] { PendingFile::remove_leftovers(path); });
  context.check_room_for_array(path, course_.shape);
}

void Checkpoints::check_same_job(const Checkpoint& stored) const {
  const auto refuse = [&](const std::string& difference) {
    reject("{}: it is the checkpoint of another job: {}; remove it, or name another file", context_.checkpoint_path,
           difference);
  };
  for (const auto& member : course_.job.items()) {
    const Json theirs = stored.job.value(member.key(), member.value());  // a setting may be newer than the file
    if (theirs != member.value())
      refuse(fmt::format("its {} is {}, not {}", member.key(), plain_text(theirs), plain_text(member.value())));
  }
  if (stored.shape != course_.shape) refuse("its array has another shape");
  if (stored.done > course_.steps)
    refuse(fmt::format("it is at {} {}, past the last, {}", course_.step_name, stored.done, course_.steps));
}

std::vector<double> Checkpoints::restore(const ArrayPart& part) {
  if (!stored_) return {};
  read_checkpoint_array(*context_.world, context_.checkpoint_path, *stored_, part);
  context_.note("{}: going on after {} {} of {}", context_.checkpoint_path, course_.step_name, stored_->done,
                course_.steps);
  return stored_->history;
}

void Checkpoints::store(Index done, const State& state) {
  const Stopwatch watch;
  write_checkpoint(*context_.world, context_.checkpoint_path, {course_.job, done, course_.shape, state.history},
                   state.part);
  storing_seconds_ += watch.seconds();
}

void Checkpoints::run(const std::function<bool(Index, Index)>& advance, const std::function<State()>& state) {
  if (context_.checkpoint_path.empty()) {
    advance(0, course_.steps);
    return;
  }
  const Communicator& world = *context_.world;
  const SignalScope noting = note_signals({SIGTERM});
  const auto any_signal = [&] { return static_cast<int>(world.all_reduce(Index{noted_signal()}, Reduction::max)); };
  double unstored_seconds = 0;
  for (Index done = resumed_from(), grains = 1; done < course_.steps;) {
    const Stopwatch watch;
    const Index count = std::min(grains * course_.grain, course_.steps - done);
    if (!advance(done, count)) return;
    done += count;
    const double seconds = world.all_reduce(watch.seconds(), Reduction::max);
    grains = seconds < slice_seconds / 2 ? 2 * grains : seconds > 2 * slice_seconds ? divide_up(grains, 2) : grains;
    unstored_seconds += seconds;
    if (done < course_.steps && unstored_seconds < context_.checkpoint_seconds && any_signal() == 0) continue;

    store(done, state());
    unstored_seconds = 0;
    if (const int signal = any_signal(); signal != 0 && done < course_.steps) {
      throw AgreedError(fmt::format("stopped by {} after {} {} of {}; the same command goes on from {}",
                                    signal_name(signal), course_.step_name, done, course_.steps,
                                    context_.checkpoint_path));
    }
  }
}

}  // namespace halocline::drivers
