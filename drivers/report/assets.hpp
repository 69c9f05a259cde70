#pragma once

// The files of page/, which the build embeds.

#include <string_view>

namespace halocline::drivers::report {

extern const std::string_view frame;  ///< With fmt's named fields.
extern const std::string_view style;
extern const std::string_view script;

}  // namespace halocline::drivers::report
