#include "report/glossary.hpp"

#include <fmt/ranges.h>

#include <halocline/base/text.hpp>
#include <halocline/mpi_models/placement.hpp>

#include "report/text.hpp"

namespace halocline::drivers::report {

Texts Glossary::explain(const std::string& text, const std::string& layout) {
  Texts sentences;
  if (!layout.empty() && text.find(layout) != std::string::npos && !std::exchange(has_explained_layouts_, true)) {
    const auto [nodes, ranks, threads] = parse_layout(layout);
    sentences.push_back(fmt::format("The layout {} is {}, with {} on each and {} in each rank.", layout,
                                    counted(nodes, "node"), counted(ranks, "MPI rank"), counted(threads, "thread")));
  }
  std::erase_if(mechanisms_, [&](const auto& term) {
    const bool used = text.find(term.first) != std::string::npos;
    if (used) sentences.push_back(fmt::format("'{}' is {}.", term.first, term.second));
    return used;
  });
  return sentences;
}

std::string words_in(const Section& section) {
  std::string words = joined(section.findings, " ");
  const auto add_parts = [&](const std::vector<Part>& parts, const auto& is_shown) {
    for (int i = 0; i < std::ssize(parts); ++i) words += is_shown(i) ? parts[i].name : "";
  };
  for (const Figure& figure : section.figures) {
    words += figure.title;
    if (const auto* const table = std::get_if<Table>(&figure.content)) {
      for (const Texts& row : table->rows) words += joined(row, " ");
    } else if (const auto* const bars = std::get_if<Bars>(&figure.content)) {
      for (const Bars::Bar& bar : bars->bars) {
        words += bar.label;
        add_parts(bars->parts, [&](int i) { return i < std::ssize(bar.values) && bar.values[i] > 0; });
      }
    } else if (const auto* const timeline = std::get_if<Timeline>(&figure.content)) {
      add_parts(timeline->parts,
                [&](int i) { return std::ranges::count(timeline->labels, i, &Timeline::Label::part) > 0; });
    }
  }
  return words;
}

}  // namespace halocline::drivers::report
