#include "report/page.hpp"

#include <array>

#include <fmt/ranges.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>

#include "assets.hpp"
#include "report/glossary.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {

// The scripts get the members by their own names.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis, label, unit, log, from_zero)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, name, mark, colour, shape, x, y, low, high, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Panel, y, series)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plot, x, panels, rules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, name, colour)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bars::Bar, label, values, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bars, x, parts, bars)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Raster, x, y, value, columns, values, x_step, y_step, square_cells, parts, part_of,
                                   notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Label, text, part, stolen)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Lane, name, start, pieces)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, tick_seconds, parts, labels, lanes)

namespace {

constexpr std::size_t most_leading = 7;

std::string replaced(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> changes) {
  std::string result;
  for (const char c : text) {
    const auto* const change = std::ranges::find(changes, c, &std::pair<char, std::string_view>::first);
    change == changes.end() ? result += c : result += change->second;
  }
  return result;
}

std::string escaped(const std::string& text) {
  return replaced(as_utf8(text), {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

/// Each text between the tags.
std::string each_in(std::string_view tag, const Texts& texts) {
  std::string html;
  for (const std::string& text : texts) html += fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
  return html;
}

std::string terms_html(const Texts& sentences) {
  return sentences.empty() ? "" : fmt::format("<p class=\"terms\">{}</p>\n", escaped(joined(sentences, " ")));
}

std::string table_html(const Table& table) {
  std::vector<std::size_t> filled;  // the columns that have anything to show
  for (std::size_t i = 0; i < table.head.size(); ++i) {
    if (std::ranges::any_of(table.rows, [i](const Texts& row) { return i < row.size() && !row[i].empty(); }))
      filled.push_back(i);
  }
  const auto cells = [&](std::string_view tag, const Texts& row) {
    std::string html;
    for (const std::size_t i : filled)
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, table.alignments.at(i) == 'r' ? R"( class="r")" : "",
                          i < row.size() ? escaped(row[i]) : "");
    return html;
  };
  std::string html = fmt::format("<div class=\"scroll\"><table>\n<tr>{}</tr>\n", cells("th", table.head));
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    html += fmt::format("<tr{}>{}</tr>\n", std::ranges::count(table.marked, row) > 0 ? R"( class="marked")" : "",
                        cells("td", table.rows[row]));
  }
  return html + "</table></div>\n";
}

/// A chart's values join `charts`, for the script to draw.
std::string figure_html(const Figure& figure, Json& charts) {
  constexpr std::array kinds{"plot", "bars", "raster", "timeline", "table"};  // as Figure lists them
  const char* const kind = kinds[figure.content.index()];
  std::string attributes = fmt::format(R"(class="{}")", kind);
  std::string body;
  const auto take = [&]<class Content>(const Content& content) {
    if constexpr (std::is_same_v<Content, Table>) {
      body = table_html(content);
    } else {
      attributes += fmt::format(R"( data-chart="{}")", charts.size());
      charts.emplace_back(nlohmann::json(content))["kind"] = kind;
    }
  };
  std::visit(take, figure.content);
  return fmt::format("<figure {}>\n<header><h3>{}</h3></header>\n{}<figcaption>{}</figcaption>\n</figure>\n",
                     attributes, escaped(figure.title), body, escaped(figure.caption));
}

}  // namespace

std::string colour_of(std::string_view part) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> colours{{{"window", "#009e73"},
                                                                             {"shared", "#0072b2"},
                                                                             {"cross-socket", "#56b4e9"},
                                                                             {"loopback", "#cc79a7"},
                                                                             {"network", "#d55e00"},
                                                                             {"compute", "#c4c8cf"},
                                                                             {"waiting", "#f0d442"},
                                                                             {"stolen", "#000000"}}};
  const auto* const found = std::ranges::find(colours, part, [](const auto& entry) { return entry.first; });
  return found == colours.end() ? "#666666" : found->second;
}

std::string series_colour(std::size_t index) {
  constexpr std::array colours{"#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#cc6677", "#88ccee"};
  return colours[index % colours.size()];
}

Texts leading_findings(const std::vector<Section>& sections) {
  Texts findings;
  for (const Section& section : sections) {
    if (!section.findings.empty() && findings.size() < most_leading) findings.push_back(section.findings[0]);
  }
  return findings;
}

std::string page_html(const std::string& title, const std::vector<Section>& sections) {
  std::string contents;
  std::string body;
  Json charts = Json::array();
  const Texts findings = sections.size() == 1 ? sections[0].findings : leading_findings(sections);
  Glossary glossary;
  std::string terms;
  for (const Section& section : sections) terms += terms_html(glossary.explain(joined(findings, " "), section.layout));
  for (std::size_t index = 0; const Section& section : sections) {
    contents += fmt::format("<a href=\"#part-{}\">{}</a>\n", ++index, escaped(section.title));
    body += fmt::format("<section id=\"part-{}\">\n<h2>{}</h2>\n<p class=\"source\">{}</p>\n", index,
                        escaped(section.title), escaped(section.source));
    body += each_in("p", {section.findings.begin() + (sections.size() == 1 ? std::ssize(section.findings) : 0),
                          section.findings.end()});
    body += terms_html(glossary.explain(words_in(section), section.layout)) + "<div class=\"figures\">\n";
    for (const Figure& figure : section.figures) body += figure_html(figure, charts);
    body += "</div>\n";
    if (!section.cautions.empty())
      body += fmt::format("<ul class=\"cautions\">\n{}</ul>\n", each_in("li", section.cautions));
    body += "</section>\n";
  }
  return fmt::format(
      fmt::runtime(frame), fmt::arg("title", escaped(title)), fmt::arg("version", HALOCLINE_VERSION),
      fmt::arg("findings", each_in("li", findings)), fmt::arg("terms", terms),
      fmt::arg("contents", sections.size() == 1 ? "" : contents), fmt::arg("sections", body),
      fmt::arg("charts", replaced(to_text(charts), {{'<', "\\u003c"}})),  // so that no text can end the element
      fmt::arg("style", style), fmt::arg("script", script));
}

}  // namespace halocline::drivers::report
