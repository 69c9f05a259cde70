#include <deque>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/task_farm.hpp>
#include <halocline/mpi_models/dealer.hpp>

#include "runtime/detail/backoff.hpp"
#include "runtime/detail/courier.hpp"
#include "runtime/detail/tracing.hpp"

namespace halocline {
namespace {

namespace tracing = detail::tracing;

enum FarmTag : int { task_tag, result_tag };

/// The front of a message. After a failure, the cause follows in place of the task or the result.
struct Label {
  Index task = Dealer::Order::dismissal;
  double seconds = 0;
  double processor_seconds = 0;
  std::int64_t failed = 0;
};
static_assert(sizeof(Label) == Dealer::label_bytes);

/// The label, and what `write` appends or else why it could not.
template <class Write>
std::string compose(Index task, const Write& write) {
  std::string bytes(sizeof(Label), '\0');
  std::optional<std::string> failure;
  const Stopwatch watch;
  const std::int64_t processor = tracing::processor_nanoseconds();
  try {
    write(bytes);
    if (bytes.size() > detail::mpi::max_piece_bytes)
      failure = fmt::format("its {} bytes are past a message's limit of 1 GiB", bytes.size());
  } catch (const std::exception& error) {
    failure = *error.what() != '\0' ? error.what() : "an exception without a message";
  } catch (...) {
    failure = "an exception that is no std::exception";
  }
  if (failure) bytes = std::string(sizeof(Label), '\0') + *failure;
  const Label label{task, watch.seconds(), 1e-9 * static_cast<double>(tracing::processor_nanoseconds() - processor),
                    failure ? 1 : 0};
  std::memcpy(bytes.data(), &label, sizeof(Label));
  return bytes;
}

}  // namespace

class TaskFarm::Engine : public detail::Courier {
 public:
  explicit Engine(const Communicator& communicator)
      : Courier(communicator), crowded_(detail::is_crowded(communicator)) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { withdraw(); }

  void run(const Encoded& job, const FarmOptions& options) {
    job_ = &job;
    communicator().agree([&] {
      if (rank() == 0) dealer_.emplace(job.tasks, communicator().size(), options);
    });
    rank() == 0 ? lead() : follow();
    wait();
    dealer_.reset();
    sent_.clear();
    for (auto results = std::exchange(results_, {}); !results.empty(); results.pop_front()) keep(results.front());
  }

  void progress() {
    if (dealer_) {
      while (const auto envelope = comm().probe(result_tag)) collect(*envelope);
    }
    if (test()) sent_.clear();
  }

 private:
  struct Result {
    int rank;
    std::string bytes;
  };

  void lead() {
    give(dealer_->open());
    while (const std::optional<Index> task = dealer_->take()) {
      results_.push_back({0, perform(order_for(*task))});
      progress();
    }
    while (dealer_->awaits_results()) {
      std::optional<tracing::Scope> traced(std::in_place, tracing::Activity::wait, "TaskFarm::await_result");
      const detail::mpi::Envelope envelope = await(result_tag);
      traced.reset();
      collect(envelope);
    }
  }

  void follow() {
    for (std::string order = next_order(); !dismisses(order); order = next_order()) post(perform(order), 0, result_tag);
  }

  std::string next_order() {
    const tracing::Scope traced(tracing::Activity::wait, "TaskFarm::await_task");
    std::string order(await(task_tag).bytes, '\0');
    static_cast<void>(comm().try_receive(std::as_writable_bytes(std::span(order)), task_tag));
    return order;
  }

  static bool dismisses(std::string_view order) { return Codec<Label>::read(order).task == Dealer::Order::dismissal; }

  detail::mpi::Envelope await(FarmTag tag) {
    for (detail::Backoff backoff(crowded_);; backoff.pause()) {
      if (const auto envelope = comm().probe(tag)) return *envelope;
    }
  }

  [[nodiscard]] std::string order_for(Index task) const {
    return compose(task, [&](std::string& bytes) {
      if (task != Dealer::Order::dismissal) job_->write_task(task, bytes);
    });
  }

  [[nodiscard]] std::string perform(std::string_view order) const {
    const Label label = Codec<Label>::read(order);
    const tracing::Scope traced(static_cast<std::uint32_t>(label.task));
    return compose(label.task, [&](std::string& bytes) {
      if (label.failed != 0) throw Error(std::string(order));
      job_->work(order, bytes);
    });
  }

  void post(std::string bytes, int peer, FarmTag tag) {
    if (test()) sent_.clear();
    send(std::as_bytes(std::span(sent_.emplace_back(std::move(bytes)))), peer, tag);
  }

  void give(const std::vector<Dealer::Order>& orders) {
    for (const auto& [worker, task] : orders) post(order_for(task), worker, task_tag);
  }

  /// The worker has its next task before a long result has arrived.
  void collect(const detail::mpi::Envelope& envelope) {
    const tracing::Scope traced(tracing::Activity::send, "TaskFarm::deal");
    give(dealer_->collect(envelope.sender));
    results_.push_back({envelope.sender, std::string(envelope.bytes, '\0')});
    receive(std::as_writable_bytes(std::span(results_.back().bytes)), envelope.sender, result_tag);
  }

  void keep(const Result& result) const {
    std::string_view bytes = result.bytes;
    const Label label = Codec<Label>::read(bytes);
    job_->keep(label.task,
               {result.rank, label.seconds, label.processor_seconds, label.failed != 0 ? std::string(bytes) : ""},
               bytes);
  }

  bool crowded_;
  const Encoded* job_ = nullptr;
  std::optional<Dealer> dealer_;  // on the master, during a run
  // MPI may be using these:
  std::deque<std::string> sent_;
  std::deque<Result> results_;
};

TaskFarm::TaskFarm(const Communicator& communicator) : engine_(std::make_unique<Engine>(communicator)) {}
TaskFarm::TaskFarm(TaskFarm&&) noexcept = default;
TaskFarm& TaskFarm::operator=(TaskFarm&&) noexcept = default;
TaskFarm::~TaskFarm() = default;

void TaskFarm::run_encoded(const Encoded& job, const FarmOptions& options) { engine_->run(job, options); }
void TaskFarm::progress() { engine_->progress(); }
const Traffic& TaskFarm::traffic() const { return engine_->traffic(); }

}  // namespace halocline
