#include "benchmark_runs.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <halocline/base/text.hpp>

namespace halocline::logs {

std::string list_runs(const std::map<std::string, int>& runs) {
  std::vector<std::string> items;
  for (const auto& [name, count] : runs) items.push_back(fmt::format("{} run(s) of {}", count, name));
  return joined(items, ", ");
}

std::string operation_titled(std::string_view title) {
  constexpr std::string_view known =
      "pingpong multi-pingpong pingping sendrecv exchange uniband biband barrier bcast reduce reduce_scatter "
      "reduce_scatter_block allreduce gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> osu_names{
      {{"latency", "pingpong"},
       {"multi latency", "multi-pingpong"},
       {"bandwidth", "uniband"},
       {"multiple bandwidth / message rate", "uniband"},
       {"bi-directional bandwidth", "biband"},
       {"broadcast latency", "bcast"},
       {"all-to-all personalized exchange latency", "alltoall"},
       {"all-to-allv personalized exchange latency", "alltoallv"},
       {"reduce-scatter latency", "reduce_scatter"},
       {"multi-pair latency", "multi-pingpong"}}};
  const std::string lower = lower_case(title);
  const std::vector<std::string_view> words = words_of(lower);
  std::string name;
  if (words.size() == 2 && words[0] == "imb") name = words[1];
  if (words.size() > 2 && words[0] == "osu" && (words[1] == "mpi" || words[1].starts_with("mpi-"))) {
    const std::string test = joined(words.begin() + 2, words.end(), " ");
    const auto renamed = std::ranges::find_if(osu_names, [&](const auto& names) { return names.first == test; });
    if (renamed != osu_names.end()) return std::string(renamed->second);
    if (words.size() == 4 && words[3] == "latency") name = words[2];
  }
  return std::ranges::count(words_of(known), name) > 0 ? name : "";
}

double Column::seconds(double value, std::int64_t bytes) const {
  if (unit == microseconds) return value * 1e-6;
  return unit == messages_a_second ? 1 / value : static_cast<double>(bytes) / value / 1e6;
}

Column measure_in(const std::vector<std::string_view>& header) {
  if (header[0] == "Size") {  // OSU's headings have spaces in them
    const std::string all = joined(header.begin() + 1, header.end(), "");
    if (all.starts_with("AvgLatency(us)MinLatency(us)MaxLatency(us)")) return {3};
    if (all.starts_with("Latency(us)") || all.starts_with("AvgLatency(us)")) return {1};
    if (all.starts_with("MB/sMessages/s")) return {2, Column::messages_a_second};
    return {all.starts_with("Bandwidth(MB/s)") ? 1U : 0U, Column::megabytes_a_second};
  }
  for (const std::string_view heading : {"t_max[usec]", "t[usec]", "Msg/sec"}) {
    if (const auto found = std::ranges::find(header, heading); found != header.end()) {
      return {static_cast<std::size_t>(found - header.begin()),
              heading == "Msg/sec" ? Column::messages_a_second : Column::microseconds};
    }
  }
  return {};
}

}  // namespace halocline::logs
