#pragma once

#include <string>
#include <string_view>

#include <halocline/solvers/likelihood/named_model.hpp>

namespace halocline::likelihood {

/// The format halocline-model/1. Throws an InputError that names `path` and the line.
NamedModel parse_model(std::string_view text, const std::string& path);

}  // namespace halocline::likelihood
