#include "carrier.hpp"
#include "host_copy.hpp"

namespace halocline::detail {
namespace {

/// Packs each message where the engine wants it, as the engine asks for it.
class HostCarrier final : public Carrier {
 public:
  HostCarrier(const Outline& outline, const Step& step)
      : outline_(outline), step_(step), messages_(outline.peers().size()), wraps_(outline.phases().size()) {
    pieces_.reserve(step.most_moves());  // so the messages' spans hold
  }

  [[nodiscard]] ExchangeOptions engine_options(const HaloOptions& options) const override {
    return {.transport = options.transport,
            .first_touch = [this](std::span<std::byte> bytes) { touch(workers(), bytes); },
            .machine = options.machine};
  }

  [[nodiscard]] Channel channel(std::size_t trade, Way way) override {
    Message& message = way == &TradeShares::sent ? messages_[trade].sent : messages_[trade].received;
    Channel channel{.pack = [this, &message](std::span<std::byte> to) { pack(message, to.data()); },
                    .in_place = [&message] { return in_place(message); }};
    if (way == &TradeShares::sent) {
      channel.unpack = [&message](std::span<const std::byte> from) { message.arrived = from.data(); };
    } else {
      channel.unpack = [this, &message](std::span<const std::byte> from) { unpack(message, from.data()); };
    }
    return channel;
  }

  void begin() override {
    if (step_.reshaped) list_pieces();
    workers().fence();  // or the fields may not yet hold what is to be sent
  }

  void start(std::size_t phase, Exchange& engine) override {
    if (step_.reduction) return engine.start_reverse();
    engine.start();
    for (const Piece& piece : wraps_[phase])
      HostCopy{piece.move->merged, false, piece.field->data, piece.field->data, lists_}.run(workers(), unpack_label_);
  }

  void finish(std::size_t phase, Exchange& engine) override {
    if (step_.reduction) workers().fence();  // it combines with own cells, which work in the meantime may write
    engine.finish();
    if (!step_.reduction) return;
    const auto [first, last] = outline_.phases()[phase];
    for (std::size_t trade = first; trade < last; ++trade) accumulate(trade);
  }

 private:
  /// One Move of one field.
  struct Piece {
    const ChosenField* field;
    const Move* move;
    Index share_offset;  // of the field's part in the message
    // Most faces of small steps are one short row, and the general loops would show in their time:
    Index row_runs;  // 0 for any other
    Index run_bytes;
    Index field_offset;
    Index field_stride;
    Index message_offset;
  };

  struct Message {
    std::span<const Piece> pieces;
    const std::byte* arrived = nullptr;  // in a reverse exchange
  };

  struct Messages {
    Message sent;
    Message received;
  };

  [[nodiscard]] const Workers& workers() const { return static_cast<const Workers&>(*step_.executor); }

  void list_pieces() {
    pieces_.clear();
    for (std::size_t phase = 0; phase < wraps_.size(); ++phase) {
      for (std::size_t trade = outline_.phases()[phase].first; trade < outline_.phases()[phase].last; ++trade) {
        messages_[trade] = {{add_pieces(trade, &TradeShares::sent)}, {add_pieces(trade, &TradeShares::received)}};
        if (outline_.peers()[trade] == outline_.rank()) wraps_[phase] = messages_[trade].sent.pieces;
      }
    }
  }

  std::span<const Piece> add_pieces(std::size_t trade, Way way) {
    const std::size_t first = pieces_.size();
    Index offset = 0;
    for (const ChosenField* field : step_.in_order) {
      const Share& share = field->shares[trade].*way;
      for (const Move& move : share.moves) {
        const Copy& copy = move.merged;
        const Copy::End& in_field = way == &TradeShares::sent ? copy.owned : copy.ghost;
        const Copy::End& in_message = way == &TradeShares::sent ? copy.ghost : copy.owned;
        const bool short_row = copy.loops == 1 && copy.listed < 0 && !worth_threads(copy);
        pieces_.push_back({field, &move, offset, short_row ? copy.runs() : 0, copy.run_bytes, in_field.offset,
                           in_field.strides[0], offset + in_message.offset});
      }
      offset += share.bytes;
    }
    return std::span(pieces_).subspan(first);
  }

  void pack(const Message& message, std::byte* to) const {
    for (const Piece& piece : message.pieces) {
      if (piece.row_runs > 0) {
        copy_row(to + piece.message_offset, piece.run_bytes, piece.field->data + piece.field_offset, piece.field_stride,
                 piece.row_runs, piece.run_bytes);
      } else {
        HostCopy{piece.move->merged, step_.reduction.has_value(), to + piece.share_offset, piece.field->data, lists_}
            .run(workers(), pack_label_);
      }
    }
  }

  void unpack(const Message& message, const std::byte* from) const {
    for (const Piece& piece : message.pieces) {
      if (piece.row_runs > 0) {
        copy_row(piece.field->data + piece.field_offset, piece.field_stride, from + piece.message_offset,
                 piece.run_bytes, piece.row_runs, piece.run_bytes);
      } else {
        HostCopy{piece.move->merged, false, piece.field->data, from + piece.share_offset, lists_}.run(workers(),
                                                                                                      unpack_label_);
      }
    }
  }

  void accumulate(std::size_t trade) const {
    const Message& message = messages_[trade].sent;
    const bool own = outline_.peers()[trade] == outline_.rank();
    for (const Piece& piece : message.pieces) {
      std::byte* const data = piece.field->data;
      HostCopy{piece.move->merged, true, data, own ? data : message.arrived + piece.share_offset, lists_}.run(
          workers(), unpack_label_, piece.field->combine, !piece.move->repeats);
    }
  }

  /// If the message is one run of one field. A list is at least two.
  static std::byte* in_place(const Message& message) {
    if (message.pieces.size() != 1 || message.pieces[0].move->merged.runs() != 1) return nullptr;
    return message.pieces[0].field->data + message.pieces[0].field_offset;
  }

  const std::string pack_label_ = "halocline::halo::pack";
  const std::string unpack_label_ = "halocline::halo::unpack";
  const Outline& outline_;
  const Step& step_;
  const Index* lists_ = outline_.lists().data();
  std::vector<Piece> pieces_;
  std::vector<Messages> messages_;             // by trade
  std::vector<std::span<const Piece>> wraps_;  // by phase: from the rank's cells straight to its own ghosts
};

}  // namespace

std::unique_ptr<Carrier> make_host_carrier(const Outline& outline, const Step& step) {
  return std::make_unique<HostCarrier>(outline, step);
}

}  // namespace halocline::detail
