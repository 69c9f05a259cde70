#pragma once

#include <map>
#include <string>
#include <string_view>

namespace halocline::test {

/// Gives any bytes to some readers of users' files, and says whether one took them. A reader may refuse them with an
/// InputError; any other exception escapes.
using FuzzTarget = bool (*)(std::string_view bytes);

/// By the name of their folder in `seeds`.
const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace halocline::test
