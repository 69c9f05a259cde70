#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include <halocline/comm/halo.hpp>

#include "detail/field_checks.hpp"
#include "detail/region.hpp"

namespace halocline {

using detail::FieldLayout;
using detail::FieldRef;
using detail::Region;

/// An Exchange for each phase, with a channel for each region of each field.
class Halo::Plan {
 public:
  /// Collective.
  Plan(const Communicator& communicator, std::span<const Index> extents, bool idle, FieldRefs fields,
       const detail::Workers& workers, const HaloOptions& options)
      : communicator_(communicator),
        fields_(fields.begin(), fields.end()),
        packing_(agree_on_fields(communicator, fields, extents, idle)),
        workers_(workers),
        options_{.transport = options.transport,
                 .first_touch = [this](std::span<std::byte> bytes) { touch(workers_, bytes); },
                 .machine = options.machine} {}

  /// Collective. `regions_of(layout, list)` gives the regions for one of a neighbour's two lists.
  template <class Neighbours, class RegionsOf>
  void add_phase(const Neighbours& neighbours, RegionsOf regions_of) {
    std::vector<Channel> channels;
    for (const auto& neighbour : neighbours) {
      for (std::size_t field = 0; field < fields_.size(); ++field) {
        add_channels(neighbour.rank, field, regions_of(packing_[field], neighbour.sends), Way::out, channels);
        add_channels(neighbour.rank, field, regions_of(packing_[field], neighbour.receives), Way::in, channels);
      }
    }
    phases_.emplace_back(communicator_, std::move(channels), options_);
  }

  void begin(FieldRefs fields, std::optional<Reduction> reduction) {
    if (!std::ranges::equal(fields_, fields, {}, &FieldRef::layout, &FieldRef::layout)) refuse_fields(fields_, fields);
    if (in_flight_) throw Error("a halo exchange was started twice without a finish");
    if (reduction && std::ranges::count(fields, nullptr, &FieldRef::combine) > 0) {
      throw Error(fmt::format("this accumulation needs operator{} of every field's scalar type",
                              reduction == Reduction::sum ? "+=" : "<"));
    }
    in_flight_ = true;
    reverse_ = reduction.has_value();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fields_[i].data = fields[i].data;
      fields_[i].combine = fields[i].combine;
    }
    workers_.fence(fence_label_);  // or the fields may not yet hold what is to be sent
    start(0);
  }

  void advance() { phase().progress(); }

  bool abandon() {
    in_flight_ = false;
    return phase().abandon();
  }

  void end() {
    in_flight_ = false;
    workers_.fence(fence_label_);  // an accumulation combines with own cells, which work in the meantime may write
    phase().finish();
    while (step_ + 1 < phases_.size()) {
      start(step_ + 1);
      phase().finish();
    }
  }

  [[nodiscard]] const std::vector<Exchange>& phases() const { return phases_; }

 private:
  enum class Way : std::uint8_t { out, in };

  template <class Regions>
  void add_channels(int peer, std::size_t field, Regions regions, Way way, std::vector<Channel>& channels) {
    for (Region& region : regions) {
      const std::size_t bytes = region.bytes();
      if (bytes == 0) continue;
      Channel& channel = channels.emplace_back(channel_for(peer, fields_[field], std::move(region)));
      (way == Way::out ? channel.send_bytes : channel.receive_bytes) = bytes;
    }
  }

  /// Which way its bytes go is left to the caller. The reverse exchange uses the function that the forward one does
  /// not.
  Channel channel_for(int peer, const FieldRef& field, Region shape) {
    const Region& region = regions_.emplace_back(std::move(shape));
    Channel channel{
        .peer = peer,
        .pack = [this, &field, &region](std::span<std::byte> to) { region.pack(workers_, field, to.data()); },
        .unpack = [this, &field,
                   &region](std::span<const std::byte> from) { region.unpack(workers_, field, from.data()); }};
    if (const auto offset = region.contiguous_from())
      channel.in_place = [&field, offset] { return field.data + *offset; };
    return channel;
  }

  Exchange& phase() { return phases_[reverse_ ? phases_.size() - 1 - step_ : step_]; }

  void start(std::size_t step) {
    step_ = step;
    reverse_ ? phase().start_reverse() : phase().start();
  }

  const std::string fence_label_ = "halocline::halo";  // Kokkos 4 copies it, and a longer one would allocate
  Communicator communicator_;
  std::vector<FieldRef> fields_;  // those of the latest start
  std::vector<FieldLayout> packing_;
  detail::Workers workers_;
  ExchangeOptions options_;
  std::deque<Region> regions_;
  std::vector<Exchange> phases_;
  std::size_t step_ = 0;  // the phase that started last
  bool in_flight_ = false;
  bool reverse_ = false;
};

void Halo::plan(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
                FieldRefs fields, const detail::Workers& workers, const HaloOptions& options) {
  const int dimensions = decomposition.dimensions();
  const Box padded = padded_block(decomposition, communicator.rank(), shape);
  const Point extents = padded.extents();
  plan_ = std::make_shared<Plan>(communicator, std::span(extents).first(dimensions),
                                 decomposition.block_of(communicator.rank()).empty(), fields, workers, options);
  for (const HaloPhase& phase : halo_phases(decomposition, communicator.rank(), shape, options.order)) {
    plan_->add_phase(phase, [&](const FieldLayout& layout, const std::vector<Box>& boxes) {
      std::vector<Region> regions;
      regions.reserve(boxes.size());
      for (const Box& box : boxes) regions.emplace_back(layout, dimensions, relative_to(box, padded.lo));
      return regions;
    });
  }
}

void Halo::plan(const IndexMap& map, FieldRefs fields, const detail::Workers& workers, const HaloOptions& options) {
  plan_ = std::make_shared<Plan>(map.communicator(), std::array{map.size()}, false, fields, workers, options);
  plan_->add_phase(map.neighbours(), [](const FieldLayout& layout, const std::vector<Index>& cells) {
    return std::array{Region(layout, cells)};
  });
}

void Halo::begin(Plan& plan, FieldRefs fields, std::optional<Reduction> reduction) { plan.begin(fields, reduction); }
void Halo::advance(Plan& plan) { plan.advance(); }
void Halo::end(Plan& plan) { plan.end(); }
bool Halo::abandon(Plan& plan) { return plan.abandon(); }

Traffic Halo::traffic() const {
  Traffic total;
  for (const Exchange& phase : plan_->phases()) total += phase.traffic();
  return total;
}

std::vector<Connection> Halo::connections() const {
  std::vector<Connection> all;
  for (const Exchange& phase : plan_->phases()) std::ranges::move(phase.connections(), std::back_inserter(all));
  return all;
}

std::string Halo::describe() const { return halocline::describe(connections()); }

}  // namespace halocline
