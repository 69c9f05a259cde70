#include "workloads/workload.hpp"

#include <filesystem>

#include <halocline/solvers/chunks/run.hpp>
#include <halocline/solvers/chunks/schedule.hpp>

#include "balance.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers::balance {
namespace {

constexpr Index max_chunks = 1 << 20;
constexpr Index max_chunk_rounds = 10'000'000;
constexpr Index max_iterations = 1'000'000'000;
constexpr Index max_rounds = 10'000;
constexpr double max_cells = 1e15;
constexpr Index default_chunks = 64;

class Balance final : public Workload, public Runnable, public Growing, public Illustrated {
 public:
  Balance()
      : Workload({"balance",
                  "A chain of chunks that move away from slow ranks",
                  "balance --chunks 16 --policy ordered",
                  {"size", "chunks"}}) {}

  void add_options(Options& options) override {
    options.choice(
        {"--pattern", "com1|com2|heat", "The paper's 3 or 9 exchanges an iteration, or diffusion (default com1)"},
        pattern_);
    options.integer({"--chunks", "N", "In all (default 64)"}, problem_.chunks, 1, max_chunks);
    options.choice({"--policy", "none|unordered|ordered", "Which chunks move (default ordered)"}, policy_);
    options.integer({"--rounds", "N", "Of balancing, evenly spaced (default 5)"}, problem_.rounds, 0, max_rounds);
    options.text({"--background", "walk|real|FILE",
                  "Fictitious load: the paper's random walk (default); none but what really runs (default for heat); "
                  "or a table"},
                 background_);
    options.choice(
        {"--loads", "measured|nominal", "nominal: by the chunks' sizes, as a prediction has them (default measured)"},
        loads_);
    options.flag("--no-gain-test", no_gain_test_, "Move even where the machine file says that it does not pay");
    options.integer({"--iterations", "N", "For com1 and com2 (default 20)"}, problem_.iterations, 1, max_iterations);
    options.extents({"--size", "NxN[xN]", "For heat (default 2048x2048)"}, problem_.extents);
    options.integer({"--steps", "N", "For heat (default 100)"}, steps_, 0, max_iterations);
    options.integer_or_auto({"--depth", "auto|K", "For heat: steps between exchanges"}, depth_, 1, max_pass_steps(2));
    options.seed("For the values and the walk", problem_.seed);
    options.transport(problem_.transport);
  }

  void load(const Context& context) override {
    pattern_ == "heat" ? shape_heat() : shape_signals();
    problem_.rounds = std::min(problem_.rounds, std::max<Index>(problem_.iterations - 1, 0));
    refuse_if(problem_.chunks * (problem_.rounds + 1) > max_chunk_rounds,
              "--chunks times --rounds is limited to {}, since every round is reported", max_chunk_rounds);
    problem_.policy = parse_balance_policy(policy_);
    problem_.nominal_loads = loads_ == "nominal";
    problem_.tests_gains = !no_gain_test_;
    if (background_.empty()) background_ = problem_.is_heat() ? "real" : "walk";
    if (background_ == "walk") problem_.background = chunks::random_walk(problem_.seed, problem_.rounds + 1);
    if (background_ == "walk" || background_ == "real" || background_ == "none") return;
    problem_.background.rows = context.from_root([&] {
      refuse_if(!std::filesystem::exists(background_),
                "--background takes walk, real or a file, and there is no file '{}'", background_);
      return read_background(background_).rows;
    });
  }

  [[nodiscard]] Plan plan(const Machine& machine, const Placement& placement,
                          const PredictionOptions& options) const override {
    const chunks::Forecast ahead = forecast(problem_, machine, placement, options);
    return {settings(true), ahead.schedule, ahead.memory_bytes, {}, [ahead] { return describe(ahead.periods()); }};
  }

  [[nodiscard]] bool threaded() const override { return problem_.is_heat(); }

  [[nodiscard]] Growth grown(double factor) const override {
    const Growth chunks = grow_first("--chunks", {problem_.chunks}, factor,
                                     "the chunks grow in number with the cores, each of the same size");
    if (!problem_.is_heat()) return chunks;
    Growth growth = grow_first("--size", problem_.extents, chunks.work, chunks.how);
    growth.options.insert(chunks.options.begin(), chunks.options.end());
    return growth;
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const override {
    const Communicator& world = *context.world;
    if (problem_.chunks < world.size())
      context.warn("{} chunk(s) leave some of {} ranks idle", problem_.chunks, world.size());
    context.check_memory("with the chunks where they start", [&](int) {
      return static_cast<double>(divide_up(problem_.chunks, world.size())) * problem_.memory_bytes(0);
    });
    chunks::Run job(space_of(context.backend), world, problem_, machine);
    if (context.shows_plans) context.show_plan(halocline::describe(job.balancer().connections()));
    JobClock clock(context);
    job.iterate();
    const double seconds = clock.stop();
    const Report report = describe(job.periods());
    return {settings(machine != nullptr), seconds, job.checksum(), job.balancer().traffic(), report.json, report.text};
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override {
    return {{"--pattern", "heat", "--chunks", "32", "--steps", "200"}};
  }

  void draw(const JsonValue& result, report::Section& section) const override { draw_figures(result, section); }

 private:
  void shape_signals() {
    refuse_if(problem_.is_heat() || steps_ >= 0 || depth_, "--size, --steps and --depth are for --pattern heat");
    problem_.exchanges = pattern_ == "com1" ? 3 : 9;
    if (problem_.chunks == 0) problem_.chunks = default_chunks;
    if (problem_.iterations == 0) problem_.iterations = 20;
  }

  void shape_heat() {
    refuse_if(problem_.iterations > 0, "heat takes --steps in place of --iterations");
    if (problem_.extents.empty()) problem_.extents = {2048, 2048};
    const int dimensions = problem_.dimensions();
    refuse_if(dimensions != 2 && dimensions != 3, "--size: heat takes a field of 2 or 3 dimensions, such as 480x480");
    double cells = 1;
    for (const Index extent : problem_.extents) cells *= static_cast<double>(extent);
    refuse_if(cells > max_cells, "--size: {:.3g} cells are past the limit of {:g}", cells, max_cells);
    const Index rows = problem_.extents[0];
    if (problem_.chunks == 0) problem_.chunks = std::min(default_chunks, rows);
    refuse_if(problem_.chunks > rows, "{} chunks cannot be cut from {} rows", problem_.chunks, rows);

    const Index thinnest = rows / problem_.chunks;
    const Index deepest = std::min<Index>(thinnest, max_pass_steps(dimensions));
    // Deeper ghosts would be much of a slab's work.
    problem_.depth = depth_.value_or(std::clamp<Index>(thinnest / 8, 1, max_pass_steps(dimensions) / 2));
    refuse_if(problem_.depth > deepest, "--depth is at most {} for slabs of {} row(s) in {}D", deepest, thinnest,
              dimensions);
    problem_.steps = steps_ >= 0 ? steps_ : 100;
    problem_.iterations = divide_up(problem_.steps, problem_.depth);
  }

  [[nodiscard]] Json settings(bool has_machine) const {
    Json json{{"pattern", pattern_}, {"chunks", problem_.chunks}};
    if (problem_.is_heat())
      json.update({{"size", problem_.extents}, {"steps", problem_.steps}, {"depth", problem_.depth}});
    json.update({{"iterations", problem_.iterations},
                 {"rounds", problem_.rounds},
                 {"policy", policy_},
                 {"background", background_},
                 {"gain_test", has_machine && problem_.tests_gains},
                 {"transport", name_of(problem_.transport)}});
    return json;
  }

  chunks::Problem problem_;
  // As given, until `load` has checked them:
  std::string pattern_ = "com1";
  std::string policy_ = "ordered";
  std::string background_;
  std::string loads_ = "measured";
  Index steps_ = -1;
  std::optional<Index> depth_;
  bool no_gain_test_ = false;
};

}  // namespace
}  // namespace halocline::drivers::balance

namespace halocline::drivers {
std::unique_ptr<Workload> make_balance() { return std::make_unique<balance::Balance>(); }
}  // namespace halocline::drivers
