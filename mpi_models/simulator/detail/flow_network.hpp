#pragma once

#include <array>
#include <queue>
#include <vector>

#include "pricer.hpp"

namespace halocline::detail {

/// Network messages as flows. Each passes four links: its sender's, its sender's node's, its receiver's node's and its
/// receiver's. At every moment the flows have max-min fair rates: none could go faster without slowing a slower one.
class FlowNetwork {
 public:
  explicit FlowNetwork(std::vector<int> node_of_rank);

  /// Returns the flow's number; they count from 0.
  int add(int from, int to, double start, const Price& price);
  /// Goes on to the next moment at which flows end, and names them. Empty if none is under way.
  const std::vector<int>& advance();
  [[nodiscard]] double now() const { return now_; }
  /// How often it has looked at a flow on a link, which is where its time goes.
  [[nodiscard]] std::size_t effort() const { return effort_; }

 private:
  static constexpr std::size_t hops = 4;

  struct Flow {
    std::array<int, hops> links;
    std::array<double, hops> loads;  // the part of each that it takes at full rate
    double seconds_left;             // at full rate, as of `since`
    double since = 0;
    double rate = 0;  // 0 until it has begun
    int version = 0;  // of its latest event
  };
  struct User {
    int flow;
    std::size_t hop;
  };
  struct Channel {
    std::vector<User> users;
    double level = 1;  // the most that it grants a flow
    bool queued = false;
  };
  struct Event {
    double time;
    int flow;
    int version;

    bool operator<(const Event& other) const { return time > other.time; }
  };

  void begin(int flow);
  void end(int flow);
  void reconsider(int link);
  [[nodiscard]] double granted_elsewhere(const User& user) const;
  double fair_level(const Channel& link);
  void settle();

  std::vector<int> node_of_rank_;
  std::vector<Channel> links_;
  std::vector<Flow> flows_;
  std::priority_queue<Event> events_;
  double now_ = 0;
  std::size_t effort_ = 0;
  std::vector<int> ended_;
  std::vector<int> unsettled_;                     // links
  std::vector<std::pair<double, double>> claims_;  // scratch
};

}  // namespace halocline::detail
