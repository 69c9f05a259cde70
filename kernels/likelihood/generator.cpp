#include <cmath>
#include <numbers>
#include <random>

#include <halocline/kernels/likelihood/sampling.hpp>

#include "common/detail/random_stream.hpp"
#include "detail/blocks.hpp"

namespace halocline::likelihood {
namespace {

using detail::RandomStream;

/// Picks among items in proportion to their weights, in constant time, by Chen and Asau's guide table.
class Chooser {
 public:
  explicit Chooser(const std::vector<double>& weights) : edges_{0} {
    for (const double weight : weights) edges_.push_back(edges_.back() + weight);
    const double total = edges_.back();
    for (double& edge : edges_) edge /= total;
    guide_.resize(std::bit_ceil(2 * weights.size() + 128));
    for (std::size_t slot = 0, item = 0; slot < guide_.size(); guide_[slot++] = item) {
      while (edges_[item + 1] * static_cast<double>(guide_.size()) <= static_cast<double>(slot)) ++item;
    }
  }

  /// The item, and how far through its weight `uniform` lies.
  [[nodiscard]] std::pair<std::size_t, double> choose(double uniform) const {
    std::size_t item = guide_[static_cast<std::size_t>(uniform * static_cast<double>(guide_.size()))];
    while (edges_[item + 1] < uniform) ++item;
    return {item, (uniform - edges_[item]) / (edges_[item + 1] - edges_[item])};
  }

 private:
  std::vector<double> edges_;
  std::vector<std::size_t> guide_;
};

/// A part of the range on which the density is as good as straight.
struct Piece {
  Range part;
  double tilt = 0;  ///< The density runs from 1 - tilt to 1 + tilt times its mean.
};

/// Inverts a curve's distribution function.
class Sampler {
 public:
  Sampler(const Curve& curve, Range range) : chooser_(cut(curve, range)) {}

  [[nodiscard]] double draw(double uniform) const {
    const auto [index, u] = chooser_.choose(uniform);
    const auto& [part, tilt] = pieces_[index];
    const double along = 2 * u / (1 - tilt + std::sqrt((1 - tilt) * (1 - tilt) + 4 * tilt * u));
    return std::min(part.low + along * (part.high - part.low), part.high);
  }

 private:
  /// Halves the parts whose quarters' masses are not in line. Exact integrals cannot miss a narrow peak.
  std::vector<double> cut(const Curve& curve, Range range) {
    constexpr double tolerance = 1e-10;
    constexpr std::size_t most_pieces = 1 << 18;  // a curve with rounding noise above the tolerance would never end
    std::vector<double> masses;
    std::vector<Range> parts{range};
    for (std::size_t next = 0; next < parts.size(); ++next) {
      const Range part = parts[next];
      const auto edge = [&](int quarter) { return std::lerp(part.low, part.high, quarter / 4.0); };
      std::array<double, 4> m{};
      for (int k = 0; k < 4; ++k) m[k] = curve.integral({edge(k), edge(k + 1)});
      const double bend = std::abs(m[0] - 2 * m[1] + m[2]) + std::abs(m[1] - 2 * m[2] + m[3]);
      const double mass = m[0] + m[1] + m[2] + m[3];
      if ((bend > tolerance || part.high - part.low > (range.high - range.low) / 64) && parts.size() < most_pieces) {
        parts.insert(parts.end(), {{part.low, edge(2)}, {edge(2), part.high}});
      } else if (mass > 0) {
        pieces_.push_back({part, std::clamp(2 * (m[2] + m[3] - m[0] - m[1]) / mass, -1.0, 1.0)});
        masses.push_back(mass);
      }
    }
    return masses;
  }

  std::vector<Piece> pieces_;
  Chooser chooser_;
};

/// Four random numbers for each event of a tile, after it has had `taken`.
[[gnu::noinline, gnu::flatten]] void draw_uniforms(std::uint64_t seed, Index first_event, std::size_t taken,
                                                   std::span<Row, 4> rows) {
  for (int i = 0; i < tile_events; ++i) {
    const std::array<double, 4> four = RandomStream(seed, RandomStream::event, first_event + i).four_uniforms(taken);
    for (int k = 0; k < 4; ++k) rows[k][i] = four[k];
  }
}

}  // namespace

struct Generator::Tables {
  Chooser chooser;
  std::vector<std::vector<Sampler>> samplers;  // by species and observable
};

Generator::Generator(const Model& model, const Values& values) {
  std::vector<double> yields;
  std::vector<std::vector<Sampler>> samplers;
  for (const Species& species : model.species) {
    yields.push_back(species.yield.at(values));
    samplers.emplace_back();
    for (auto range = model.ranges.begin(); const Density& density : species.densities) {
      samplers.back().emplace_back(Curve(density, *range, values), *range);
      ++range;
    }
  }
  tables_ = std::make_shared<Tables>(Tables{Chooser(yields), std::move(samplers)});
}

template <class Space>
void Generator::draw(const Space& space, Seed seed, const Deal& deal, const Events& events) const {
  constexpr int event_bits = 48;
  const Tables& tables = *tables_;
  for_each_tile("halocline::likelihood::generate", space, events.count, [&](int, Index tile) {
    // In stages, so that a wrongly guessed branch of one event does not hold up the arithmetic of the next.
    const Index first = (seed.sample << event_bits) + deal.global(tile * tile_events);
    std::vector<Row> uniforms(divide_up(1 + events.observables, 4) * 4);
    for (std::size_t row = 0; row < uniforms.size(); row += 4)
      draw_uniforms(seed.seed, first, row, std::span<Row, 4>(&uniforms[row], 4));
    std::array<std::size_t, tile_events> species;
    for (int i = 0; i < tile_events; ++i) species[i] = tables.chooser.choose(uniforms[0][i]).first;
    for (int column = 0; column < events.observables; ++column) {
      Row& x = events.tiles(tile, column);
      for (int i = 0; i < tile_events; ++i) x[i] = tables.samplers[species[i]][column].draw(uniforms[1 + column][i]);
      std::fill(x.begin() + events.filled(tile), x.end(), x[events.filled(tile) - 1]);
    }
  });
}

Values draw_counts(const Values& means, Seed seed) {
  std::mt19937_64 engine(RandomStream(seed.seed, RandomStream::event_count, seed.sample).bits());
  Values counts;
  for (const double mean : means)
    counts.push_back(mean > 0 ? static_cast<double>(std::poisson_distribution<Index>(mean)(engine)) : 0);
  return counts;
}

Values draw_normals(std::size_t count, std::uint64_t seed) {
  RandomStream stream(seed, RandomStream::constraint, 0);
  Values normals(count);
  for (double& normal : normals) {  // by Box and Muller
    const double radius = std::sqrt(-2 * std::log(stream.uniform()));
    normal = radius * std::cos(2 * std::numbers::pi * stream.uniform());
  }
  return normals;
}

std::uint64_t draw_seed(std::uint64_t seed, Index toy) { return RandomStream(seed, RandomStream::toy, toy).bits(); }

#define HALOCLINE_INSTANTIATE(Space) \
  template void Generator::draw(const Space&, Seed, const Deal&, const Events&) const;
HALOCLINE_FOR_EACH_SPACE_AND_THREAD(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::likelihood
