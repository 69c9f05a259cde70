#include <algorithm>
#include <cmath>

#include <halocline/base/json_input.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/frame.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>

#include "farm.hpp"

namespace halocline::drivers::farm {
namespace {

/// Each level takes the epochs of the earlier one with the nearest SSE.
void take_epochs(const JsonFile& file, std::vector<Level>& levels) {
  const std::vector<JsonValue> earlier = JsonValue(file).at("result").at("levels").items();
  for (Level& level : levels) {
    const auto distance = [&](const JsonValue& other) {
      const double sse = other.at("sse").non_negative();
      return sse == level.sse ? 0 : std::abs(std::log(sse / level.sse));
    };
    const JsonValue nearest = std::ranges::min(earlier, {}, distance);
    for (const JsonValue& task : nearest.at("tasks").items()) {
      const std::optional<JsonValue> epochs = task.find("epochs");  // one that failed has none
      level.costs.push_back(epochs ? epochs->non_negative() : 0);
    }
    level.costs_are_epochs = distance(nearest) == 0;
  }
}

/// With a column `cost`, and perhaps one `task` that gives the order.
std::vector<double> read_table(const std::string& path) {
  TableStream stream(path, {"cost"});
  Frame frame{{.name = "cost", .index = stream.columns()[0]}};
  for (const std::size_t index : ColumnIndex(stream.table().header.cells).named("task"))
    frame.push_back({.name = "task", .index = index});
  frame = read_frame(stream, frame, {});
  if (frame.size() == 1) return frame[0].values;
  std::map<double, double> by_task;
  for (std::size_t row = 0; row < frame[0].values.size(); ++row) {
    if (!by_task.emplace(frame[1].values[row], frame[0].values[row]).second)
      reject("{}: task {} has two costs", path, frame[1].values[row]);
  }
  std::vector<double> costs;
  for (const auto& [task, cost] : by_task) costs.push_back(cost);
  return costs;
}

/// A number on each line, or a table.
std::vector<double> read_list(const std::string& path, std::string_view text) {
  std::vector<double> costs;
  for (int number = 1; const std::string_view line : split_at(text, '\n')) {
    const std::string_view cell = trim(line.substr(0, line.find('#')));
    const std::optional<double> cost = parse_finite(cell);
    if (lower_case(cell).find("cost") != std::string::npos) return read_table(path);
    if (!cell.empty() && !cost)
      reject("{}:{}: '{:.40}' is not a number; give one on each line, or a table with a column 'cost'", path, number,
             cell);
    if (cost) costs.push_back(*cost);
    ++number;
  }
  return costs;
}

}  // namespace

void read_costs(const std::string& path, Index tasks, std::vector<Level>& levels) {
  const std::string text = read_text(path);
  if (trim(text).starts_with('{')) {
    take_epochs(JsonFile(text, path), levels);
  } else {
    const std::vector<double> costs = read_list(path, text);
    for (Level& level : levels) level.costs = costs;
  }
  for (const Level& level : levels) {
    if (std::ssize(level.costs) != tasks)
      reject("{}: it has {} cost(s), and there are {} tasks", path, level.costs.size(), tasks);
    if (const auto least = std::ranges::min_element(level.costs); *least < 0)
      reject("{}: the cost of task {} is negative", path, least - level.costs.begin());
  }
}

}  // namespace halocline::drivers::farm
