#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/refusal.hpp>
#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::drivers::mlfit {

/// Reads a formula such as mix(f, gauss(mu, 0.1), polynomial()), which begins at `place`.
likelihood::Density parse_density(std::string_view text, const std::vector<std::string>& parameters,
                                  const Place& place);

}  // namespace halocline::drivers::mlfit
