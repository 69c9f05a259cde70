#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

/// A model at the values that samples are drawn from.
class Truth {
 public:
  /// At its truth values, with the yields scaled so that they add up to `events`, unless that is 0. Throws InputError
  /// if nothing can be drawn.
  Truth(const NamedModel& model, double events);
  /// At these values of the free parameters. Where the data is a histogram, so are the samples.
  Truth(const Dataset& like, const Values& values);

  /// Each of its parameters has a truth.
  [[nodiscard]] const NamedModel& model() const { return model_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// By sample.
  [[nodiscard]] const Values& mean_events() const { return mean_events_; }

  /// Without `poisson`, the numbers of events are the means, rounded. The samples are the same for any team.
  [[nodiscard]] Dataset draw(const Team& team, std::uint64_t seed, bool poisson) const;

 private:
  void settle(double events);
  void scale_yields(const Values& truth, double factor);

  NamedModel model_;
  std::vector<std::string> warnings_;
  // By sample:
  Values mean_events_;
  std::vector<std::variant<Generator, Histogram>> sources_;
};

}  // namespace halocline::likelihood
