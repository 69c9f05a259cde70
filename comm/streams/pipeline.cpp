#include <algorithm>
#include <array>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/pipeline.hpp>

#include "detail/panel_store.hpp"
#include "runtime/detail/backoff.hpp"
#include "runtime/detail/courier.hpp"
#include "runtime/detail/failure.hpp"
#include "runtime/detail/tracing.hpp"

namespace halocline {
namespace {

namespace tracing = detail::tracing;

const PanelStream& checked(const Communicator& communicator, const PanelStream& stream) {
  std::array most{stream.bytes, -stream.bytes, stream.panel_bytes, -stream.panel_bytes};
  communicator.state().all.all_reduce(most, Reduction::max);
  if (most[0] != -most[1] || most[2] != -most[3]) {
    reject("the ranks disagree about a pipeline's stream: {} to {} bytes, in panels of {} to {}", -most[1], most[0],
           -most[3], most[2]);
  }
  if (stream.bytes < 0 || stream.panel_bytes < 1)
    reject("a pipeline cannot cut {} bytes into panels of {}", stream.bytes, stream.panel_bytes);
  return stream;
}

}  // namespace

class Pipeline::Engine {
 public:
  using Consumer = std::function<void(const Panel&)>;

  Engine(const Communicator& communicator, const PanelStream& stream, Transport transport)
      : stream_(checked(communicator, stream)),
        courier_(communicator),
        store_(communicator, stream, transport != Transport::message),
        station_(store_.chain().station_of(communicator.rank())),
        member_(std::ranges::find(station_, communicator.rank()) - station_.begin()),
        crowded_(detail::is_crowded(communicator)) {}

  void run(const Consumer& consume) {
    try {
      member_ == 0 ? lead(consume) : follow(consume);
    } catch (const std::exception& error) {
      courier_.withdraw();
      if (courier_.communicator().size() > 1) detail::mark_job_broken(error.what());
      throw;
    }
    earlier_panels_ += stream_.panels();
  }

  detail::Courier& courier() { return courier_; }
  detail::PanelStore& store() { return store_; }

 private:
  void lead(const Consumer& consume) {
    const int upstream = store_.chain().upstream_of(courier_.rank());
    const int downstream = store_.chain().downstream_of(courier_.rank());
    const auto fetch = [&](Index index) {
      if (upstream == Chain::nobody || index == stream_.panels()) return;
      await_followers(index + 1 - Chain::slots);
      courier_.receive(store_.panel(index), upstream);
    };
    const auto forward = [&](Index index) {
      if (downstream != Chain::nobody && index < stream_.panels()) courier_.send(store_.panel(index), downstream);
    };
    // Rank 0 keeps a panel ahead, so that the first leaves undisturbed: the rest of the chain is idle until it has it.
    const Index ahead = upstream == Chain::nobody ? 1 : 0;
    ahead > 0 ? forward(0) : fetch(0);
    for (Index index = 0; index < stream_.panels(); ++index) {
      courier_.wait();  // until this panel is here, and the one before has gone
      const std::span<const std::byte> bytes = store_.panel(index);
      share(index);
      forward(index + ahead);
      fetch(index + 1);
      consume({index * stream_.panel_bytes, bytes});
    }
    courier_.wait();
    await_followers(stream_.panels());
  }

  void follow(const Consumer& consume) {
    for (Index index = 0; index < stream_.panels(); ++index) {
      await(0, index + 1);
      consume({index * stream_.panel_bytes, store_.panel(index)});
      announce(index + 1);
    }
  }

  void share(Index index) {
    if (station_.size() == 1) return;
    const tracing::Scope traced(tracing::Activity::send, "Pipeline::share");
    announce(index + 1);
    for (const int follower : std::span(station_).subspan(1)) {
      courier_.count(Mechanism::window, stream_.bytes_of(index));
      traced.add_window(courier_.comm(), tracing::Kind::send, follower, stream_.bytes_of(index), true);
    }
  }

  void announce(Index panels) { store_.count_of(member_).store(earlier_panels_ + panels, std::memory_order_release); }

  void await(std::size_t member, Index panels) {
    const tracing::Scope traced(tracing::Activity::wait, "Pipeline::await");
    if (member == 0) traced.add_window(courier_.comm(), tracing::Kind::receive, station_[0], 0, true);
    detail::Backoff backoff(crowded_);
    while (store_.count_of(member).load(std::memory_order_acquire) < earlier_panels_ + panels) {
      if (courier_.test() && !backoff.spinning()) courier_.nudge();
      backoff.pause();
    }
  }

  void await_followers(Index panels) {
    for (std::size_t follower = 1; follower < station_.size(); ++follower) await(follower, panels);
  }

  PanelStream stream_;
  detail::Courier courier_;
  detail::PanelStore store_;
  const Station& station_;
  std::size_t member_;
  bool crowded_;
  Index earlier_panels_ = 0;  // of earlier runs, from which the counts go on
};

Pipeline::Pipeline(const Communicator& communicator, const PanelStream& stream, Transport transport)
    : engine_(std::make_unique<Engine>(communicator, stream, transport)) {}
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

std::span<std::byte> Pipeline::source() {
  return engine_->courier().rank() == 0 ? engine_->store().all() : std::span<std::byte>();
}

void Pipeline::run(const std::function<void(const Panel&)>& consume) { engine_->run(consume); }
bool Pipeline::progress() { return engine_->courier().test(); }
const Chain& Pipeline::chain() const { return engine_->store().chain(); }
const Traffic& Pipeline::traffic() const { return engine_->courier().traffic(); }

}  // namespace halocline
