#pragma once

#include <string_view>

#include <halocline/mpi_models/description.hpp>

namespace halocline::app {

/// The format halocline-app/1. Throws InputError, with `path` and the line.
Description parse_description(std::string_view text, const std::string& path);

}  // namespace halocline::app
