#pragma once

// Names in braces, in a program's arguments and in job templates. After a $ they are the shell's, and are left alone.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/placement.hpp>

namespace halocline::drivers::study {

using Placeholders = std::map<std::string, std::string, std::less<>>;

Placeholders placeholders_of(const Layout& layout, const std::vector<std::int64_t>& size);

std::vector<std::string> placeholders_in(std::string_view text);

/// In one pass, so that braces in a value stay. So do names that are not known.
std::string fill(std::string_view text, const Placeholders& values);

}  // namespace halocline::drivers::study
