#include "report/page.hpp"

#include <array>

#include <fmt/format.h>

#include <halocline/base/tables/text_file.hpp>

#include "report/assets.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {
namespace {

constexpr std::size_t most_leading = 7;

Json json_of(const Axis& axis) {
  return {{"label", axis.label}, {"unit", axis.unit}, {"log", axis.log}, {"fromZero", axis.from_zero}};
}

Json json_of(const Series& series) {
  return {{"name", series.name},   {"mark", series.mark}, {"colour", series.colour},
          {"shape", series.shape}, {"x", series.x},       {"y", series.y},
          {"low", series.low},     {"high", series.high}, {"notes", series.notes}};
}

Json json_of(const Part& part) { return {{"name", part.name}, {"colour", part.colour}}; }
Json json_of(const Bars::Bar& bar) { return {{"label", bar.label}, {"values", bar.values}, {"remark", bar.remark}}; }
Json json_of(const Timeline::Label& label) { return {{"text", label.text}, {"part", label.part}}; }
Json json_of(const Timeline::Lane& lane) {
  return {{"name", lane.name}, {"start", lane.start}, {"pieces", lane.pieces}};
}
Json json_of(const Panel& panel);

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const Panel& panel) { return {{"y", json_of(panel.y)}, {"series", json_of(panel.series)}}; }

Json json_of(const Plot& plot) {
  return {{"kind", "plot"}, {"x", json_of(plot.x)}, {"panels", json_of(plot.panels)}, {"rules", plot.rules}};
}

Json json_of(const Bars& bars) {
  return {{"kind", "bars"}, {"x", json_of(bars.x)}, {"parts", json_of(bars.parts)}, {"bars", json_of(bars.bars)}};
}

Json json_of(const Raster& raster) {
  return {{"kind", "raster"},
          {"x", json_of(raster.x)},
          {"y", json_of(raster.y)},
          {"value", json_of(raster.value)},
          {"columns", raster.columns},
          {"values", raster.values},
          {"xStep", raster.x_step},
          {"yStep", raster.y_step},
          {"squareCells", raster.square_cells},
          {"parts", json_of(raster.parts)},
          {"partOf", raster.part_of},
          {"notes", raster.notes}};
}

Json json_of(const Timeline& timeline) {
  return {{"kind", "timeline"},
          {"tick", timeline.tick_seconds},
          {"parts", json_of(timeline.parts)},
          {"labels", json_of(timeline.labels)},
          {"lanes", json_of(timeline.lanes)}};
}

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
  const auto [attributes, body] = std::visit(
      [&]<class Content>(const Content& content) -> std::pair<std::string, std::string> {
        if constexpr (std::is_same_v<Content, Table>) {
          return {R"(class="table")", table_html(content)};
        } else {
          charts.push_back(json_of(content));
          return {fmt::format(R"(class="{}" data-chart="{}")", charts.back()["kind"].template get<std::string>(),
                              charts.size() - 1),
                  ""};
        }
      },
      figure.content);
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
  for (std::size_t index = 0; const Section& section : sections) {
    contents += fmt::format("<a href=\"#part-{}\">{}</a>\n", ++index, escaped(section.title));
    body += fmt::format("<section id=\"part-{}\">\n<h2>{}</h2>\n<p class=\"source\">{}</p>\n", index,
                        escaped(section.title), escaped(section.source));
    body += each_in("p", {section.findings.begin() + (sections.size() == 1 ? std::ssize(section.findings) : 0),
                          section.findings.end()});
    body += "<div class=\"figures\">\n";
    for (const Figure& figure : section.figures) body += figure_html(figure, charts);
    body += "</div>\n";
    if (!section.cautions.empty())
      body += fmt::format("<ul class=\"cautions\">\n{}</ul>\n", each_in("li", section.cautions));
    body += "</section>\n";
  }
  return fmt::format(
      fmt::runtime(frame), fmt::arg("title", escaped(title)), fmt::arg("version", HALOCLINE_VERSION),
      fmt::arg("findings", each_in("li", sections.size() == 1 ? sections[0].findings : leading_findings(sections))),
      fmt::arg("contents", sections.size() == 1 ? "" : contents), fmt::arg("sections", body),
      fmt::arg("charts", replaced(to_text(charts), {{'<', "\\u003c"}})),  // so that no text can end the element
      fmt::arg("style", style), fmt::arg("script", script));
}

}  // namespace halocline::drivers::report
