#pragma once

#include <halocline/solvers/likelihood/named_model.hpp>

namespace halocline::drivers::mlfit {

/// The format halocline-model/1. Throws InputError.
likelihood::NamedModel parse_model(std::string_view text, const std::string& path);

/// Three observables, five species and sixteen free parameters.
likelihood::NamedModel benchmark_model();

}  // namespace halocline::drivers::mlfit
