#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include <halocline/mpi_models/simulator.hpp>

namespace halocline::detail {

/// An account of the seconds that were priced, and of how many of them each assumption puts at stake.
class Doubts {
 public:
  /// A mechanism, or computation.
  using Part = std::optional<Mechanism>;
  static constexpr Part computation{};

  void spend(Part part, double seconds) { spent_[index_of(part)] += seconds; }
  /// `seconds` are one standard deviation downwards. Upwards, it is `skew` times that.
  void stake(Part part, const std::string& assumption, double seconds, double skew = 1);
  /// One that concerns no priced seconds in particular.
  void add(const Doubt& doubt) { whole_.push_back(doubt); }
  /// One whose effect is not known.
  void note(const std::string& assumption) { stakes_[assumption]; }

  /// Weighs each by the prediction's split, and sets its doubts, assumptions and range.
  void complete(Prediction& prediction) const;

 private:
  using ByPart = std::array<double, all_mechanisms.size() + 1>;
  struct Stake {
    ByPart seconds{};
    double skew = 1;
  };

  static std::size_t index_of(Part part) { return part ? static_cast<std::size_t>(*part) : all_mechanisms.size(); }
  static ByPart shares_of(const Prediction& prediction);

  ByPart spent_{};
  std::map<std::string, Stake> stakes_;
  std::vector<Doubt> whole_;
};

/// The standard deviation of repeats whose middle eight tenths stray by this fraction.
inline double deviation_of(double noise) { return std::log1p(noise) / range_deviations; }

}  // namespace halocline::detail
