#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/refusal.hpp>
#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::likelihood {

/// Reads a formula such as mix(f, gauss(mu, 0.1), polynomial()), which begins at `place`.
Density parse_density(std::string_view text, const std::vector<std::string>& parameters, const Place& place);

}  // namespace halocline::likelihood
