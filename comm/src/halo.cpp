#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/halo.hpp>

#include "detail/box_copy.hpp"

namespace halocline {
namespace {

std::string join_axes(const Point& point, int dimensions) {
  return fmt::format("{}", fmt::join(point.begin(), point.begin() + dimensions, "x"));
}

std::string describe(const detail::FieldLayout& layout) {
  return fmt::format("{} elements of {} bytes, with strides of {} bytes", join_axes(layout.extents, layout.dimensions),
                     layout.element_bytes, join_axes(layout.stride_bytes, layout.dimensions));
}

}  // namespace

class Halo::Plan {
 public:
  Plan(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
       const detail::FieldLayout& layout, const detail::Workers& workers, const HaloOptions& options)
      : layout_(layout), workers_(workers) {
    const Box padded = padded_block(decomposition, communicator.rank(), shape);
    communicator.agree([&] {
      if (layout.extents == padded.extents()) return;
      throw InputError(fmt::format("rank {} has a field of {} cells, but its block with ghosts has {}",
                                   communicator.rank(), join_axes(layout.extents, layout.dimensions),
                                   join_axes(padded.extents(), layout.dimensions)));
    });
    const ExchangeOptions exchange_options{
        .transport = options.transport, .first_touch = [this](std::span<std::byte> bytes) { touch(workers_, bytes); }};
    for (const HaloPhase& phase : halo_phases(decomposition, communicator.rank(), shape, options.order)) {
      phases_.emplace_back(communicator, channels_for(phase, padded.lo), exchange_options);
    }
  }

  void begin(std::byte* data, const detail::FieldLayout& layout) {
    if (layout != layout_) {
      throw Error(fmt::format("the halo was planned for {}; this field has {}", describe(layout_), describe(layout)));
    }
    if (in_flight_) throw Error("a halo exchange was started twice without a finish");
    in_flight_ = true;
    data_ = data;
    phases_.front().start();
  }

  void advance() { phases_.front().progress(); }

  void end() {
    in_flight_ = false;
    phases_.front().finish();
    for (Exchange& phase : std::span(phases_).subspan(1)) {
      phase.start();
      phase.finish();
    }
  }

  [[nodiscard]] Traffic traffic() const {
    Traffic total;
    for (const Exchange& phase : phases_) total += phase.traffic();
    return total;
  }

 private:
  /// A channel for each box.
  std::vector<Channel> channels_for(const HaloPhase& phase, const Point& origin) {
    std::vector<Channel> channels;
    for (const Neighbour& neighbour : phase) {
      for (const Box& box : neighbour.sends) {
        const detail::BoxCopy copy(layout_, relative_to(box, origin));
        channels.push_back({.peer = neighbour.rank,
                            .send_bytes = copy.bytes(),
                            .pack = [this, copy](std::span<std::byte> to) { copy.pack(workers_, data_, to.data()); }});
      }
      for (const Box& box : neighbour.receives) {
        const detail::BoxCopy copy(layout_, relative_to(box, origin));
        channels.push_back(
            {.peer = neighbour.rank,
             .receive_bytes = copy.bytes(),
             .unpack = [this, copy](std::span<const std::byte> from) { copy.unpack(workers_, data_, from.data()); }});
      }
    }
    return channels;
  }

  detail::FieldLayout layout_;
  detail::Workers workers_;
  std::vector<Exchange> phases_;
  std::byte* data_ = nullptr;
  bool in_flight_ = false;
};

Halo::Halo(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
           const detail::FieldLayout& layout, const detail::Workers& workers, const HaloOptions& options)
    : plan_(std::make_unique<Plan>(communicator, decomposition, shape, layout, workers, options)) {}
Halo::Halo(Halo&&) noexcept = default;
Halo& Halo::operator=(Halo&&) noexcept = default;
Halo::~Halo() = default;

void Halo::begin(Plan& plan, std::byte* data, const detail::FieldLayout& layout) { plan.begin(data, layout); }
void Halo::advance(Plan& plan) { plan.advance(); }
void Halo::end(Plan& plan) { plan.end(); }
Traffic Halo::traffic() const { return plan_->traffic(); }

}  // namespace halocline
