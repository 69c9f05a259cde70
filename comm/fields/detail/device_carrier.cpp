#include <cstring>

#include <fmt/format.h>

#include "carrier.hpp"
#include "exchange/detail/copy_bytes.hpp"
#include "runtime/detail/mpi.hpp"

namespace halocline::detail {
namespace {

using Memory = Device::Memory;

/// The same bytes on the device and, unless they never leave it, in pinned memory.
struct TwinBuffer {
  TwinBuffer(const Device& device, std::size_t bytes, bool pinned_too)
      : on_device(device.allocate(Memory::device, bytes)),
        pinned(pinned_too ? device.allocate(Memory::pinned, bytes) : nullptr) {}

  void upload(const Device& device, std::size_t bytes) const {
    if (pinned) device.copy(Memory::device, on_device.get(), pinned.get(), bytes);
  }
  void download(const Device& device, std::size_t bytes) const {
    if (pinned) device.copy(Memory::pinned, pinned.get(), on_device.get(), bytes);
  }
  [[nodiscard]] std::byte* for_engine() const { return (pinned ? pinned : on_device).get(); }

  std::shared_ptr<std::byte> on_device;
  std::shared_ptr<std::byte> pinned;
};

std::shared_ptr<std::byte> on_device(const Device& device, const std::vector<Index>& numbers) {
  if (numbers.empty()) return nullptr;
  const std::size_t bytes = std::span(numbers).size_bytes();
  const TwinBuffer buffer(device, bytes, true);
  std::memcpy(buffer.pinned.get(), numbers.data(), bytes);
  buffer.upload(device, bytes);
  device.fence();
  return buffer.on_device;
}

/// Where the next message may begin, for whole transactions of the device's memory.
std::size_t aligned_room(std::size_t bytes) { return (bytes + 127) / 128 * 128; }

/// With runs of the widest word that suits all its addresses.
Copy in_words(const Copy& copy, const std::byte* owned, const std::byte* ghost) {
  auto bits = static_cast<Index>(reinterpret_cast<std::uintptr_t>(owned + copy.owned.offset) |
                                 reinterpret_cast<std::uintptr_t>(ghost + copy.ghost.offset) | sizeof(std::uint64_t));
  bits |= copy.run_bytes;
  for (int loop = 0; loop < copy.loops; ++loop) bits |= copy.owned.strides[loop] | copy.ghost.strides[loop];
  const Index word = bits & -bits;
  if (word == copy.run_bytes) return copy;

  Copy words = copy;
  words.run_bytes = word;
  words.loops = copy.runs() == 1 ? 1 : copy.loops + 1;
  if (copy.listed >= 0) ++words.listed;
  const auto prepend = [](Index first, Counters& numbers) {
    std::copy_backward(numbers.data(), numbers.data() + max_loops - 1, numbers.data() + max_loops);
    numbers[0] = first;
  };
  prepend(copy.run_bytes / word, words.counts);
  prepend(word, words.owned.strides);
  prepend(word, words.ghost.strides);
  return words;
}

/// One kernel packs a phase's messages end to end, and one copy takes them all to the host; likewise back. Where MPI
/// takes device memory, the copies fall away.
class DeviceCarrier final : public Carrier {
 public:
  DeviceCarrier(const Outline& outline, const Step& step, const HaloOptions& options)
      : outline_(outline),
        step_(step),
        route_(choose_route(device().name(), options)),
        outgoing_(device(), most_bytes(), !route_.direct),
        incoming_(device(), most_bytes(), !route_.direct),
        copies_(device(), step.most_moves() * sizeof(PlacedCopy), true),
        lists_(on_device(device(), outline.lists())),
        chains_(on_device(device(), outline.chains())),
        phases_(outline.phases().size()),
        places_(outline.peers().size()),
        filled_(outline.peers().size()) {
    tabled_.reserve(step.fields.size());
  }

  [[nodiscard]] ExchangeOptions engine_options(const HaloOptions& options) const override {
    return {.transport = route_.direct ? Transport::message : options.transport, .machine = options.machine};
  }

  /// A message goes in place, and the window gets a copy.
  [[nodiscard]] Channel channel(std::size_t trade, Way way) override {
    return {.pack = [=, this](std::span<std::byte> to) { copy_bytes(to.data(), place(trade, way), std::ssize(to)); },
            .unpack =
                [=, this](std::span<const std::byte> from) {
                  copy_bytes(place(trade, way), from.data(), std::ssize(from));
                },
            .in_place = [=, this] { return place(trade, way); },
            .in_place_in_reverse = true};
  }

  void begin() override {
    const auto key = [](const ChosenField& field) { return std::pair(field.data, field.argument); };
    if (!step_.reshaped && reverse_ == step_.reduction.has_value() &&
        std::ranges::equal(tabled_, step_.fields, {}, {}, key))
      return;
    reverse_ = step_.reduction.has_value();
    tabled_.clear();
    std::ranges::transform(step_.fields, std::back_inserter(tabled_), key);
    copy_count_ = 0;
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) plan_phase(outline_.phases()[phase], phases_[phase]);
    copies_.upload(device(), copy_count_ * sizeof(PlacedCopy));
  }

  void start(std::size_t phase, Exchange& engine) override {
    const Phase& now = phases_[phase];
    device().run(pack_label_, {now.pack, reverse_});
    outgoing_.download(device(), now.outgoing_bytes);
    // Before the messages are read, and before the last phase's are overwritten.
    if (now.outgoing_bytes + now.incoming_bytes > 0) device().fence();
    reverse_ ? engine.start_reverse() : engine.start();
  }

  void finish(std::size_t phase, Exchange& engine) override {
    const Phase& now = phases_[phase];
    engine.finish();
    incoming_.upload(device(), now.incoming_bytes);
    if (now.unpack.count == 0) return;
    reverse_ ? step_.accumulate(device(), now.unpack, *step_.reduction) : device().run(unpack_label_, {now.unpack});
  }

  void end() override { device().fence(); }  // so the next step may take another instance

  void leak_buffers() override { static_cast<void>(new TwinBuffer(outgoing_)); }

  void explain(Connection& connection) const override {
    if (route_.direct && connection.mechanism != Mechanism::network) connection.reason = "it is on this node";
    connection.reason += route_.explanation;
  }

 private:
  struct DeviceRoute {
    bool direct = false;
    std::string explanation;
  };

  struct Phase {
    CopyTable pack;
    CopyTable unpack;
    std::size_t outgoing_bytes = 0;
    std::size_t incoming_bytes = 0;
  };

  /// Of a trade's messages in the two buffers.
  struct Place {
    std::size_t outgoing = 0;
    std::size_t incoming = 0;
  };

  static DeviceRoute choose_route(const std::string& name, const HaloOptions& options) {
    const auto staged = [](const std::string& why) {
      return DeviceRoute{false, "; through pinned host memory, " + why};
    };
    if (options.transport == Transport::window) return staged("for the window");
    if (options.device_buffers == DeviceBuffers::through_host) return staged("as asked");
    if (options.device_buffers == DeviceBuffers::to_mpi) return {true, "; MPI gets device memory, as asked"};
    if (mpi::takes_memory_of(name)) return {true, fmt::format("; MPI gets {} memory, as it says that it can", name)};
    return staged(fmt::format("since MPI does not say that it takes {} memory", name));
  }

  [[nodiscard]] const Device& device() const { return static_cast<const Device&>(*step_.executor); }
  [[nodiscard]] Way way_out() const { return reverse_ ? &TradeShares::received : &TradeShares::sent; }
  [[nodiscard]] Way way_in() const { return reverse_ ? &TradeShares::sent : &TradeShares::received; }

  [[nodiscard]] std::byte* place(std::size_t trade, Way way) const {
    return way == way_out() ? outgoing_.for_engine() + places_[trade].outgoing
                            : incoming_.for_engine() + places_[trade].incoming;
  }

  [[nodiscard]] std::size_t most_bytes() const {
    std::size_t most = 0;
    for (const auto [first, last] : outline_.phases()) {
      for (const Way way : {&TradeShares::sent, &TradeShares::received}) {
        std::size_t bytes = 0;
        for (std::size_t trade = first; trade < last; ++trade) bytes += aligned_room(step_.bytes(trade, way));
        most = std::max(most, bytes);
      }
    }
    return most;
  }

  void plan_phase(TradeRange trades, Phase& phase) {
    phase.outgoing_bytes = phase.incoming_bytes = 0;
    for (std::size_t trade = trades.first; trade < trades.last; ++trade) {
      places_[trade] = {phase.outgoing_bytes, phase.incoming_bytes};
      phase.outgoing_bytes += aligned_room(step_.bytes(trade, way_out()));
      phase.incoming_bytes += aligned_room(step_.bytes(trade, way_in()));
    }
    phase.pack = add_table(trades, way_out(), outgoing_, &Place::outgoing);
    phase.unpack = add_table(trades, way_in(), incoming_, &Place::incoming);
  }

  CopyTable add_table(TradeRange trades, Way way, const TwinBuffer& buffer, std::size_t Place::* place) {
    CopyTable table{.copies = reinterpret_cast<const PlacedCopy*>(copies_.on_device.get()) + copy_count_,
                    .lists = reinterpret_cast<const Index*>(lists_.get()),
                    .chains = reinterpret_cast<const Index*>(chains_.get())};
    PlacedCopy* const copies = reinterpret_cast<PlacedCopy*>(copies_.pinned.get()) + copy_count_;
    const bool sent = way == &TradeShares::sent;
    for (std::size_t trade = trades.first; trade < trades.last; ++trade) filled_[trade] = places_[trade].*place;
    for (const ChosenField* field : step_.in_order) {
      const int first = table.count;
      for (std::size_t trade = trades.first; trade < trades.last; ++trade) {
        const Share& share = field->shares[trade].*way;
        std::byte* owned = field->data;
        std::byte* ghost = field->data;
        if (outline_.peers()[trade] != outline_.rank())
          (sent ? ghost : owned) = buffer.on_device.get() + filled_[trade];
        filled_[trade] += share.bytes;
        for (const Move& move : share.moves) {
          const Copy copy = reverse_ && sent ? move.copy : in_words(move.merged, owned, ghost);
          copies[table.count++] = {copy, owned, ghost, table.threads, field->argument, first, 0, move.corner};
          table.threads += copy.runs();
        }
      }
      for (int i = first; i < table.count; ++i) copies[i].end_of_field = table.count;
    }
    copy_count_ += table.count;
    return table;
  }

  const std::string pack_label_ = "halocline::halo::pack";
  const std::string unpack_label_ = "halocline::halo::unpack";
  const Outline& outline_;
  const Step& step_;
  DeviceRoute route_;
  TwinBuffer outgoing_;
  TwinBuffer incoming_;
  TwinBuffer copies_;  // of all tables
  std::shared_ptr<std::byte> lists_;
  std::shared_ptr<std::byte> chains_;

  // The tables, which last while the steps are alike:
  std::vector<std::pair<std::byte*, int>> tabled_;
  bool reverse_ = false;
  std::size_t copy_count_ = 0;
  std::vector<Phase> phases_;
  std::vector<Place> places_;        // by trade
  std::vector<std::size_t> filled_;  // likewise, while a table is made
};

}  // namespace

std::unique_ptr<Carrier> make_device_carrier(const Outline& outline, const Step& step, const HaloOptions& options) {
  return std::make_unique<DeviceCarrier>(outline, step, options);
}

}  // namespace halocline::detail
