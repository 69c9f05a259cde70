#pragma once

// A report as plain values. The scripts in page/ draw them, and know nothing of what they mean.

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace halocline::drivers::report {

using Numbers = std::vector<double>;  ///< NaN is a gap.
using Texts = std::vector<std::string>;

/// A mechanism, `compute`, `waiting` and `stolen` each have one, which nothing else takes. Okabe and Ito's palette.
std::string colour_of(std::string_view part);
/// For all else, in turn. Paul Tol's muted palette.
std::string series_colour(std::size_t index);
inline constexpr const char* ink = "#222222";
inline constexpr const char* guide = "#8a8a8a";

struct Axis {
  std::string label;
  std::string unit{};  ///< `s`, `B`, `%` for a fraction, `count` for whole numbers, or empty.
  bool log = false;
  bool from_zero = false;
};

struct Series {
  std::string name;  ///< Without one it is not in the legend.
  std::string mark;  ///< `dots`, `rings`, `line`, `dashes`, `guide`, `band` or `bars`.
  std::string colour;
  int shape = 0;  ///< Of dots and rings.
  Numbers x{};
  Numbers y{};
  // Error bars, or a band's edges:
  Numbers low{};
  Numbers high{};
  Texts notes{};  ///< For each point, shown with its values.

  void add(double at, double value, std::string note = "") {
    x.push_back(at);
    y.push_back(value);
    notes.push_back(std::move(note));
  }
  void add_range(double from, double to) {
    low.push_back(from);
    high.push_back(to);
  }
};

struct Panel {
  Axis y;
  std::vector<Series> series{};
};

/// Any panel after the first is a low one beneath it, as for residuals.
struct Plot {
  Axis x;
  std::vector<Panel> panels;
  Numbers rules{};  ///< Upright lines through all panels.
};

struct Part {
  std::string name;
  std::string colour;
};

/// Lying bars, each a stack of parts.
struct Bars {
  struct Bar {
    std::string label;
    Numbers values;
    std::string remark{};
  };

  Axis x;
  std::vector<Part> parts{};
  std::vector<Bar> bars{};
};

/// Coloured cells, by rows from the top.
struct Raster {
  Axis x;
  Axis y;
  Axis value;
  std::size_t columns = 0;
  Numbers values{};
  // Along each axis, what a cell stands for:
  double x_step = 1;
  double y_step = 1;
  bool square_cells = true;
  std::vector<Part> parts{};  ///< With these, a cell has its part's hue, as strong as its value.
  std::vector<int> part_of{};
  Texts notes{};
};

struct Timeline {
  struct Label {
    std::string text;
    int part = 0;
    double stolen = 0;  ///< The share of its wall time.
  };
  struct Lane {
    std::string name;
    std::int64_t start = 0;
    /// Base 64 of unsigned LEB128 numbers, three for each piece: its label, and its lengths on the two clocks.
    std::string pieces;
  };

  double tick_seconds = 0;
  std::vector<Part> parts{};
  std::vector<Label> labels{};
  std::vector<Lane> lanes{};
};

struct Table {
  Texts head;
  std::string alignments;  ///< `l` or `r` for each column.
  std::vector<Texts> rows{};
  std::vector<std::size_t> marked{};  ///< Rows that are set apart.
};

struct Figure {
  std::string title;
  std::string caption;
  std::variant<Plot, Bars, Raster, Timeline, Table> content;
};

struct Section {
  /// The page's order, which puts first what a reader is most likely to have come for.
  enum class Topic : std::uint8_t { study, runs, advice, trace, result, machine };

  Topic topic;
  std::string title;
  std::string source;
  Texts findings{};  ///< The first also opens the page.
  std::vector<Figure> figures{};
  Texts cautions{};
  std::string layout{};  ///< One that it names, by which to explain how they are written.
};

/// Those that open the page.
Texts leading_findings(const std::vector<Section>& sections);

std::string page_html(const std::string& title, const std::vector<Section>& sections);

}  // namespace halocline::drivers::report
