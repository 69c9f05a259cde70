#include "workloads/growth.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace halocline::drivers {
namespace {

std::vector<Index> prime_factors(Index number) {
  std::vector<Index> factors;
  for (Index prime = 2; prime <= number / prime; ++prime) {
    for (; number % prime == 0; number /= prime) factors.push_back(prime);
  }
  if (number > 1) factors.push_back(number);
  return factors;
}

Growth stretch(const std::string& option, const std::vector<Index>& extents, const std::vector<double>& factors,
               std::string how) {
  Growth growth{.how = std::move(how)};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const double extent = std::max(std::round(static_cast<double>(extents[axis]) * factors[axis]), 1.0);
    refuse_if(extent > 1e18, "{} would grow to {:.3g}, past the limit of 1e18", option, extent);
    growth.size.push_back(static_cast<Index>(extent));
    growth.work *= extent / static_cast<double>(extents[axis]);
  }
  growth.options[option] = {joined(growth.size, "x")};
  return growth;
}

}  // namespace

Growth grow_extents(const std::string& option, const std::vector<Index>& extents, double factor, std::string how) {
  std::vector<double> factors(extents.size(), std::pow(factor, 1.0 / static_cast<double>(extents.size())));
  if (extents.size() > 1 && factor == std::round(factor) && factor < 1e12) {
    std::ranges::fill(factors, 1);
    const std::vector<Index> primes = prime_factors(static_cast<Index>(factor));
    for (const Index prime : std::views::reverse(primes))
      *std::ranges::min_element(factors) *= static_cast<double>(prime);
  }
  return stretch(option, extents, factors, std::move(how));
}

Growth grow_first(const std::string& option, const std::vector<Index>& extents, double factor, std::string how) {
  std::vector<double> factors(extents.size(), 1);
  factors.at(0) = factor;
  return stretch(option, extents, factors, std::move(how));
}

}  // namespace halocline::drivers
