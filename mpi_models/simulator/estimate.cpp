#include <deque>

#include <halocline/mpi_models/simulator.hpp>

#include "detail/pricer.hpp"
#include "detail/timeline.hpp"

namespace halocline {
namespace {

/// A rank whose every send is mirrored by one towards it.
class MirroredRank {
 public:
  MirroredRank(detail::Pricer& pricer, int rank) : pricer_(pricer), rank_(rank) {}

  void run(const Program& program) {
    for (const Operation& operation : program) {
      std::visit([&](const auto& op) { perform(op); }, operation);
    }
  }

  [[nodiscard]] double seconds() const { return timeline_.now; }

 private:
  void perform(const op::Compute& compute) { timeline_.compute(pricer_.compute(rank_, compute)); }
  void perform(const op::Collective& collective) { timeline_.compute(pricer_.collective(collective).seconds); }
  void perform(const op::Receive& receive) { sources_.push_back(receive.peer); }

  void perform(const op::Send& send) {
    detail::Message message = pricer_.message_of(rank_, send);
    message.two_way = std::ranges::count(sources_, send.peer) > 0;
    prices_.push_back(pricer_.message(message));
    arrivals_.push_back(timeline_.send(prices_.back()));
  }

  void perform(const op::Wait&) {
    timeline_.receive(arrivals_);
    arrivals_.clear();
    prices_.clear();
    sources_.clear();
  }

  void perform(const op::Repeat& repeat) {
    if (repeat.count <= 0) return;
    const detail::Timeline before = timeline_;
    run(repeat.body);
    timeline_.repeat_since(before, static_cast<double>(repeat.count - 1));
    timeline_.link = {};  // one iteration does not show its pace
  }

  detail::Pricer& pricer_;
  int rank_;
  detail::Timeline timeline_;
  std::vector<int> sources_;
  std::deque<detail::Price> prices_;
  std::vector<detail::Arrival> arrivals_;
};

}  // namespace

double estimate_in_step(const Schedule& schedule, int rank, const Placement& placement, const Machine& machine,
                        const PredictionOptions& options) {
  detail::Pricer pricer(schedule, placement, machine, options, /*rough=*/true);
  MirroredRank mirrored(pricer, rank);
  mirrored.run(schedule.program_of(rank));
  return mirrored.seconds() / static_cast<double>(schedule.repetitions);
}

}  // namespace halocline
