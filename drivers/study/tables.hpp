#pragma once

// A study's summary for people, and for other programs.

#include <array>

#include "study/summary.hpp"

namespace halocline::drivers::study {

std::string summary_text(const Study& study, const Summary& summary);

struct Export {
  std::string_view file_name;
  std::string (*text)(const Summary&);
};

extern const std::array<Export, 4> exports;

}  // namespace halocline::drivers::study
