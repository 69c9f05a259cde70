#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/quantities.hpp>

#include "report/machine_text.hpp"
#include "report/sections.hpp"

namespace halocline::drivers::report {
namespace {

const Axis size_axis{"message size", "B", true};
const Axis time_axis{"one-way time", "s", true};

std::int64_t largest_size(const Curve& curve) {
  return std::max(curve.samples.empty() ? 1 << 24 : curve.samples.back().bytes, 4 * curve.segments.back().from_bytes);
}

/// A straight line is bent on log axes, so each segment gets many points. A gap follows it.
Series fitted_line(const Curve& curve, const std::string& name, const std::string& colour) {
  constexpr int points = 24;
  Series line{name, "line", colour};
  for (std::size_t i = 0; i < curve.segments.size(); ++i) {
    const auto [from_bytes, beta, tau] = curve.segments[i];
    const double from = std::max(static_cast<double>(from_bytes), 1.0);
    const auto to =
        static_cast<double>(i + 1 < curve.segments.size() ? curve.segments[i + 1].from_bytes : largest_size(curve));
    for (int point = 0; point <= points; ++point) {
      const double bytes = from * std::pow(to / from, static_cast<double>(point) / points);
      line.add(bytes, beta + bytes * tau, fmt::format("{} + n / {}", format_seconds(beta), format_bandwidth(1 / tau)));
    }
    line.add(NAN, NAN);
  }
  return line;
}

Series sample_dots(const Curve& curve, const std::string& name, Mechanism mechanism) {
  Series dots{name, "dots", colour_of(name_of(mechanism)), static_cast<int>(mechanism)};
  for (const auto& [bytes, seconds] : curve.samples)
    dots.add(static_cast<double>(bytes), seconds, std::string(name_of(mechanism)));
  return dots;
}

Figure link_figure(Mechanism mechanism, const Link& link) {
  const Curve& curve = link.one_way;
  const std::string colour = colour_of(name_of(mechanism));
  Plot plot{size_axis, {{time_axis, {fitted_line(curve, "beta + n tau", curve.samples.empty() ? colour : ink)}}}};
  for (const Segment& segment : std::span(curve.segments).subspan(1))
    plot.rules.push_back(static_cast<double>(segment.from_bytes));
  std::string caption = plot.rules.empty() ? "" : "Dashed lines are breakpoints. ";
  if (curve.samples.empty())
    return {label_of(mechanism, link), caption + "The file has no samples of this link.", plot};

  Series residuals = sample_dots(curve, "", mechanism);
  plot.panels[0].series.insert(plot.panels[0].series.begin(), sample_dots(curve, "measured", mechanism));
  for (std::size_t i = 0; i < curve.samples.size(); ++i)
    residuals.y[i] = curve.seconds(curve.samples[i].bytes) / curve.samples[i].seconds - 1;
  plot.panels.push_back({{"residual", "%"}, {residuals}});
  caption += fmt::format("A residual is the fit less the sample; the mean error is {:.1f} %.",
                         100 * mean_error(curve, curve.samples));
  return {label_of(mechanism, link), caption, plot};
}

}  // namespace

Section machine_section(const Machine& machine, const std::string& source) {
  Section section{Section::Topic::machine, machine.name.empty() ? "Links" : "Links of " + machine.name, source};
  Panel all{time_axis};
  Table segments{{"link", "from", "beta", "tau", "bandwidth"}, "lrrrr"};
  constexpr std::array<std::int64_t, 6> common_bytes{8, 1 << 10, 1 << 13, 1 << 16, 1 << 20, 1 << 24};
  Table common{{"link"}, 'l' + std::string(common_bytes.size(), 'r')};
  for (const std::int64_t bytes : common_bytes) common.head.push_back(format_bytes(static_cast<double>(bytes)));
  Texts costs;
  for (const auto& [mechanism, link] : machine.links) {
    const Curve& curve = link.one_way;
    const std::string label = label_of(mechanism, link);
    all.series.push_back(sample_dots(curve, curve.samples.empty() ? "" : label, mechanism));
    all.series.push_back(fitted_line(curve, curve.samples.empty() ? label : "", colour_of(name_of(mechanism))));
    section.figures.push_back(link_figure(mechanism, link));
    for (const auto& [from_bytes, beta, tau] : curve.segments) {
      segments.rows.push_back({from_bytes == 0 ? label : "", format_bytes(static_cast<double>(from_bytes)),
                               format_seconds(beta), format_seconds(tau) + " a byte", format_bandwidth(1 / tau)});
    }
    Texts& row = common.rows.emplace_back(Texts{label});
    for (const std::int64_t bytes : common_bytes) row.push_back(format_seconds(curve.seconds(bytes)));
    costs.push_back(fmt::format("{} and {} on {}", format_seconds(curve.seconds(8)),
                                format_seconds(curve.seconds(1 << 20)), label));
    if (!link.emulated.empty())
      section.cautions.push_back(fmt::format("{} is emulated: {}.", name_of(mechanism), link.emulated));
  }
  if (costs.empty()) {
    section.findings.emplace_back("The machine file has no links.");
    return section;
  }
  section.findings.push_back(fmt::format("Messages of 8 B and of 1 MiB take {}.", fmt::join(costs, "; ")));
  if (machine.links.size() > 1) {
    section.figures.insert(section.figures.begin(),
                           {"All links", "Half a ping-pong, and the lines fitted to it.", Plot{size_axis, {all}}});
  }
  section.figures.insert(section.figures.begin(), {"Time of a message", "One way, by the fitted lines.", common});
  section.figures.push_back({"Fitted costs", "From its size on, a message of n bytes takes beta + n tau.", segments});
  return section;
}

}  // namespace halocline::drivers::report
