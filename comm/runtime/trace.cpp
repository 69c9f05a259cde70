#include <fmt/format.h>

#include <halocline/base/temporary.hpp>
#include <halocline/comm/trace.hpp>

#include "backend/detail/kokkos.hpp"
#include "detail/communicator_state.hpp"
#include "detail/tracing.hpp"

namespace halocline {

namespace detail::tracing {

void Tracer::add(const mpi::Comm& comm, Transfer transfer) {
  const auto [entry, fresh] = groups_.try_emplace(comm.instance());
  Group& group = entry->second;
  if (fresh) {
    group.ranks = comm.ranks_in(job_);
    if (std::ranges::min(group.ranks) < 0) group.ranks.clear();  // it reaches beyond the trace
    if (!group.ranks.empty()) group.number = log.add_group(group.ranks, comm.instance());
  }
  if (group.ranks.empty()) return;
  transfer.group = group.number;
  if (transfer.peer != Transfer::any) transfer.peer = group.ranks[transfer.peer];
  log.add(transfer);
}

std::uint64_t Tracer::post(const mpi::Comm& comm, Transfer transfer) {
  transfer.request = log.new_request();
  add(comm, transfer);
  return transfer.request;
}

}  // namespace detail::tracing

namespace {

using detail::tracing::Activity;
using detail::tracing::Tracer;

template <Activity activity>
void on_enter(const char* label) {
  if (Tracer* const tracer = Tracer::current()) tracer->log.enter(activity, label);
}

template <Activity activity>
void on_leave() {
  if (Tracer* const tracer = Tracer::current()) tracer->log.leave(activity);
}

}  // namespace

class Trace::Recording {
 public:
  Recording(const Communicator& communicator, std::filesystem::path folder, std::string_view program)
      : communicator_(communicator), comm_(communicator.state().all.duplicate()), folder_(std::move(folder)) {
    const Seat& seat = communicator.topology().placement[comm_.rank()];
    summary_ = {.run = communicator.all_reduce(detail::tracing::new_run_number(), Reduction::max),
                .rank = comm_.rank(),
                .ranks = comm_.size(),
                .node = seat.node,
                .socket = seat.socket,
                .threads = seat.threads,
                .program = std::string(program),
                .emulated = communicator.topology().emulated};
    communicator.agree([&] { open(); });
    summary_.alignments[0] = align();
    communicator.barrier();
    hooks_ = detail::kokkos::install({on_enter<Activity::kernel>, on_leave<Activity::kernel>,
                                      on_enter<Activity::region>, on_leave<Activity::region>});
    tracer_->log.enter(Activity::run, "run");
    Tracer::running = &*tracer_;
  }

  ~Recording() { stop(); }

  void finish() {
    detail::tracing::Log& log = tracer_->log;
    log.stop();
    stop();
    summary_.alignments[1] = align();
    log.close(summary_);
    communicator_.agree([&] { check<Error>(log.failure()); });
    log.commit(folder_, summary_);
    communicator_.agree([&] { check<Error>(log.failure()); });
  }

 private:
  template <class Failure>
  void check(const std::string& failure) const {
    if (!failure.empty()) throw Failure(fmt::format("cannot write a trace in {}: {}", folder_.string(), failure));
  }

  void open() {
    if (Tracer::running != nullptr) throw Error("a trace is running already");
    std::error_code failure;
    std::filesystem::create_directories(folder_, failure);
    if (!std::filesystem::is_directory(folder_)) check<InputError>(failure.message());
    part_.emplace(folder_ / fmt::format(".{}-{}.part", summary_.run, summary_.rank));
    tracer_.emplace(comm_, part_->path());
    check<InputError>(tracer_->log.failure());
  }

  [[nodiscard]] detail::tracing::Alignment align() const {
    return detail::tracing::align_clocks(
        comm_.rank(), comm_.size(), [&](auto words, int peer) { comm_.send(std::as_bytes(words), peer); },
        [&](auto words, int peer) { comm_.receive(std::as_writable_bytes(words), peer); });
  }

  void stop() {
    if (Tracer::running != &*tracer_) return;
    Tracer::running = nullptr;
    hooks_.reset();
  }

  Communicator communicator_;
  detail::mpi::Comm comm_;
  std::filesystem::path folder_;
  std::shared_ptr<void> hooks_;
  detail::tracing::Summary summary_;
  std::optional<Temporary> part_;
  std::optional<Tracer> tracer_;
};

Trace::Trace(const Communicator& communicator, const std::filesystem::path& folder, std::string_view program)
    : recording_(std::make_unique<Recording>(communicator, folder, program)) {}

Trace::~Trace() = default;

void Trace::finish() {
  if (const auto recording = std::move(recording_)) recording->finish();
}

}  // namespace halocline
