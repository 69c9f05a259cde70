#include "workloads/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/trace/schedule.hpp>

#include "launch/rank_files.hpp"

namespace halocline::drivers {
namespace {

class Recorded final : public Workload, public Seatable {
 public:
  Recorded() : Workload({"recording", "Your own program, as a trace has recorded it", "recording run.trace"}) {}

  void add_options(Options& options) override {
    options.text(required("trace", "DIR", "From record or run --trace"), folder_);
    options.text(
        {"--placement", "block|cyclic|best|FILE",
         "Which ranks share a node; FILE is a rankfile or a host for each rank (default: block; in advise, best)"},
        placement_);
  }

  [[nodiscard]] Files files() const override { return {{trace_file(folder_), placement_is_file() ? placement_ : ""}}; }

  void load(const Context&) override {
    recording_ = std::make_shared<const trace::Recording>(trace::read_recording(folder_));
    traffic_ = traffic_of(*recording_);
    if (!placement_is_file()) return;
    refuse_if(!std::filesystem::exists(placement_),
              "--placement takes block, cyclic, best or a file, and there is no file '{}'", placement_);
    given_nodes_ = read_nodes_of_ranks(placement_, ranks());
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    return plan_by(placement_.empty() ? "block" : placement_, placement);
  }

  [[nodiscard]] Plan best_plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    return plan_by(placement_.empty() ? "best" : placement_, placement);
  }

  [[nodiscard]] bool threaded() const override {
    return std::ranges::any_of(recording_->placement, [](const Seat& seat) { return seat.threads > 1; });
  }
  [[nodiscard]] int ranks() const override { return recording_->ranks(); }
  [[nodiscard]] std::string program() const override { return recording_->program; }

 private:
  [[nodiscard]] bool placement_is_file() const {
    return !placement_.empty() && placement_ != "block" && placement_ != "cyclic" && placement_ != "best";
  }

  [[nodiscard]] std::vector<int> nodes_by(const std::string& rule, const Placement& placement) const {
    const std::vector<int> seats = trace::seats_of(placement);
    if (rule == "best") return place_by_traffic(traffic_, seats);
    if (rule == "cyclic") return trace::cyclic_nodes(seats);
    std::vector<int> in_order;
    for (const Seat& seat : placement) in_order.push_back(seat.node);
    if (rule == "block") return in_order;

    Placement given;
    for (const int node : given_nodes_) given.push_back({.node = node});
    refuse_if(trace::seats_of(given) != seats, "{}: its nodes have {} rank(s), and the layout's {}", rule,
              fmt::join(trace::seats_of(given), "+"), fmt::join(seats, "+"));
    return given_nodes_;
  }

  [[nodiscard]] Plan plan_by(const std::string& rule, const Placement& placement) const {
    refuse_if(std::ssize(placement) != ranks(),
              "{} holds {} rank(s), so it cannot be replayed on {}; 'halocline describe' makes an app for any number",
              folder_, ranks(), placement.size());
    const std::vector<int> nodes = nodes_by(rule, placement);
    const std::vector<int> seats = trace::seats_on(nodes, placement);
    std::vector<double> memory(seats.size());
    for (int rank = 0; rank < ranks(); ++rank) memory[seats[rank]] = recording_->tracks[rank].memory_bytes;
    return {.settings = {{"program", recording_->program},
                         {"placement", rule},
                         {"bytes_between_nodes", static_cast<std::int64_t>(traffic_between_nodes(traffic_, nodes))}},
            .schedule = make_schedule(recording_, seats),
            .memory_bytes = [memory](int seat) { return memory[seat]; },
            .seat_of_rank = seats};
  }

  std::string folder_;
  std::string placement_;
  std::shared_ptr<const trace::Recording> recording_;
  std::vector<PairTraffic> traffic_;
  std::vector<int> given_nodes_;
};

}  // namespace

std::unique_ptr<Workload> make_recording() { return std::make_unique<Recorded>(); }

}  // namespace halocline::drivers
