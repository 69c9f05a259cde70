#include "launch/rank_files.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>

namespace halocline::drivers {
namespace {

class HostsOfRanks {
 public:
  HostsOfRanks(const std::string& path, int ranks) : path_(path), ranks_(ranks) {
    const std::string text = read_text(path);
    for (std::string_view line : split_at(text, '\n')) {
      ++line_;
      line = trim(line.substr(0, line.find('#')));
      if (line.empty()) continue;
      if (words_of(line)[0] == "rank" && line.size() > 4) {
        add_rank(line.substr(4));
        continue;
      }
      for (const std::string_view entry : split_at(line, ',')) add_host(trim(entry));
    }
  }

  std::map<std::int64_t, std::string> hosts;

 private:
  [[noreturn]] void fail(std::string_view complaint) const { reject("{}:{}: {}", path_, line_, complaint); }

  void place(std::int64_t rank, std::string_view host) {
    if (rank < 0 || rank >= ranks_) fail(fmt::format("it places rank {}, and the job has 0 to {}", rank, ranks_ - 1));
    if (!hosts.emplace(rank, host).second) fail(fmt::format("rank {} is placed twice", rank));
  }

  /// 3=node1 slot=0
  void add_rank(std::string_view rest) {
    const std::vector<std::string_view> sides = split_at(rest, '=');
    const auto rank = parse_integer(trim(sides[0]));
    if (!rank || sides.size() < 2 || words_of(sides[1]).empty()) fail("expected 'rank N=HOST slot=...'");
    place(*rank, words_of(sides[1])[0]);
  }

  /// HOST, or several ranks of it as MPICH's HOST:N or Slurm's HOST*N.
  void add_host(std::string_view entry) {
    if (entry.empty()) return;
    const std::size_t mark = std::min(entry.find_first_of(":*"), entry.size());
    const auto count = mark < entry.size() ? parse_integer(entry.substr(mark + 1)) : 1;
    if (words_of(entry).size() > 1 || !count || *count < 1)
      fail(fmt::format("expected HOST, HOST:COUNT or 'rank N=HOST', not '{:.40}'", entry));
    for (std::int64_t i = 0; i < *count; ++i) place(std::ssize(hosts), entry.substr(0, mark));
  }

  std::string path_;
  int ranks_;
  std::size_t line_ = 0;
};

}  // namespace

std::string rankfile_text(const Placement& placement, const std::vector<std::string>& hosts) {
  const bool by_socket = std::ranges::any_of(placement, [](const Seat& seat) { return seat.socket > 0; });
  std::map<std::pair<int, int>, int> cores_taken;  // by node and socket
  std::string text;
  for (int rank = 0; const auto& [node, socket, threads] : placement) {
    const int end = cores_taken[{node, socket}] += threads;
    text += fmt::format("rank {}={} slot={}{}{}\n", rank++, hosts.empty() ? fmt::format("+n{}", node) : hosts[node],
                        by_socket ? fmt::format("{}:", socket) : "", end - threads,
                        threads > 1 ? fmt::format("-{}", end - 1) : "");
  }
  return text;
}

std::string hostfile_text(const Placement& placement, const std::vector<std::string>& hosts) {
  std::string text;
  for (const Seat& seat : placement) text += hosts[seat.node] + '\n';
  return text;
}

std::string hydra_file_text(const Placement& placement, const std::vector<std::string>& hosts) {
  std::vector<int> cores_taken(hosts.size());
  std::string text(hydra_file_head);
  for (const Seat& seat : placement) {
    text += hosts[seat.node] + ":1 binding=user:";
    for (int thread = 0; thread < seat.threads; ++thread)
      text += fmt::format("{}{}", cores_taken[seat.node]++, thread + 1 < seat.threads ? '+' : '\n');
  }
  return text;
}

bool is_hostfile(const std::filesystem::path& path, const std::vector<std::string>& known) {
  const std::string text = read_bytes(path, 1 << 20);
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_'; };
  return std::ranges::all_of(split_at(trim(text), '\n'), [&](std::string_view line) {
    const bool numbered = line.find_first_of("0123456789") != std::string_view::npos && !parse_finite(line);
    return std::ranges::all_of(line, in_name) && (numbered || std::ranges::count(known, line) > 0);
  });
}

std::vector<int> read_nodes_of_ranks(const std::string& path, int ranks) {
  std::map<std::string, int> numbers;
  std::vector<int> nodes;
  for (const auto& [rank, host] : HostsOfRanks(path, ranks).hosts) {
    if (rank != std::ssize(nodes)) break;
    nodes.push_back(numbers.try_emplace(host, numbers.size()).first->second);
  }
  if (std::ssize(nodes) < ranks) reject("{}: rank {} is not placed, and the job has {}", path, nodes.size(), ranks);
  return nodes;
}

}  // namespace halocline::drivers
