#include "workloads/stencil_workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/statistics.hpp>

namespace halocline::drivers {

void StencilWorkload::add_stencil_options(Options& options, stencil::Problem& problem) {
  constexpr Index most_steps = 1'000'000'000'000;
  constexpr int most_depth = 1024;
  options.integer({"--steps", "N", "Time steps (default 100)"}, problem.steps, 0, most_steps);
  options.flag("--periodic", problem.periodic, "Wrap round at the edges; otherwise cells outside are 0");
  options.extents({"--grid", "PxQ[xR]", "Blocks along each axis, one a rank (default: the least surface)"}, blocks_);
  options.transport(problem.transport);
  options.choice(
      {"--exchange", "overlap|phased", "All at once, during computation (default); or one shift after another"},
      exchange_);
  options.integer_or_auto({"--depth", "auto|K", "Steps between exchanges, and so the width of the halo"}, depth_, 1,
                          most_depth);
  add_gpu_option(options);
}

void StencilWorkload::add_array_option(Options& options, const std::string& name, const std::string& help,
                                       ArrayPlace& variable, const std::string& usual_name) {
  options.value({name, "FILE.npy|FILE.h5[:NAME]", help},
                [&variable, usual_name](const std::string& given) { variable = ArrayPlace(given, usual_name); });
}

void StencilWorkload::load_stencil(const Context& context, stencil::Problem& problem, const ArrayPlace& array,
                                   const std::vector<Index>& otherwise) {
  const std::string& path = array_path_ = array.path();
  if (array) {
    const std::vector<Index> shape = context.from_root([&] { return array.stored_shape(); });
    if (!problem.extents.empty() && problem.extents != shape)
      reject("{}: its shape is {}, but --size says {}", path, fmt::join(shape, "x"), fmt::join(problem.extents, "x"));
    refuse_if(std::ranges::count(shape, 0) > 0, path + ": its array is empty");
    problem.extents = shape;
  } else if (problem.extents.empty()) {
    problem.extents = otherwise;
  }
  const int dimensions = problem.dimensions();
  refuse_if(dimensions != 2 && dimensions != 3,
            "{}: {} takes a field of 2 or 3 dimensions, such as 480x480, and this has {}",
            path.empty() ? "--size" : path, name(), dimensions);
  if (!blocks_.empty() && std::ssize(blocks_) != dimensions)
    reject("--grid {} has {} axes, and the field has {}", fmt::join(blocks_, "x"), blocks_.size(), dimensions);
  for (int axis = 0; axis < std::ssize(blocks_); ++axis) problem.blocks[axis] = blocks_[axis];
  problem.on_device = on_device(context);
  problem.phased = exchange_ == "phased";
  if (depth_) problem.depth = static_cast<int>(*depth_);
}

Plan StencilWorkload::plan(const Machine& machine, const Placement& placement, const PredictionOptions& options) const {
  const stencil::Job steps = job();
  const Decomposition decomposition = problem().decompose(placement);
  const stencil::Tuning tuning = choose_tuning(steps, decomposition, machine, placement, options);
  Plan plan{.settings = settings(decomposition, tuning),
            .schedule = make_schedule(steps, decomposition, tuning, placement[0].threads),
            .memory_bytes = [=](int rank) { return memory_bytes(steps, decomposition, rank, tuning.depth); }};
  plan.settings["transport"] = name_of(predict_transport(steps, decomposition, tuning, placement));
  return plan;
}

Outcome StencilWorkload::run(const Context& context, const Machine* machine) const {
  const Placement& placement = context.world->topology().placement;
  const stencil::Job steps = job();
  const Decomposition decomposition = problem().decompose(placement);
  context.world->barrier();
  const Stopwatch watch;
  const stencil::Tuning tuning = machine != nullptr ? choose_tuning(steps, decomposition, *machine, placement, {})
                                                    : try_tuning(steps, decomposition, *context.world);
  const Tuned tuned{decomposition, tuning, watch.seconds()};
  context.check_memory(fmt::format("at depth {}", tuning.depth),
                       [&](int rank) { return memory_bytes(steps, decomposition, rank, tuning.depth); });
  Outcome outcome = run_tuned(context, tuned);
  Json all = settings(decomposition, tuning);
  all.update(outcome.settings);
  outcome.settings = all;
  return outcome;
}

Growth StencilWorkload::grown(double factor) const {
  refuse_if(!array_path_.empty(), "{} has one size; a weak study needs --size", array_path_);
  return grow_extents("--size", problem().extents, factor,
                      "the cells grow in proportion to the cores, over the same steps");
}

Json StencilWorkload::settings(const Decomposition& decomposition, const stencil::Tuning& tuning) const {
  const Point& blocks = decomposition.blocks();
  Json json{{"size", problem().extents}, {"steps", problem().steps}};
  json.update(own_settings());
  json.update(Json{{"periodic", problem().periodic},
                   {"grid", std::vector(blocks.begin(), blocks.begin() + problem().dimensions())},
                   {"exchange", exchange_},
                   {"transport", name_of(tuning.transport)},
                   {"depth", tuning.depth}});
  if (problem().on_device) json["gpu"] = true;
  return json;
}

Transport transport_used(const Communicator& world, const std::vector<Connection>& connections, Transport asked) {
  const auto anywhere = [&](auto matches) {
    const bool here = std::ranges::any_of(connections, matches, &Connection::mechanism);
    return world.all_reduce(std::int64_t{here ? 1 : 0}, Reduction::max) != 0;
  };
  if (anywhere([](Mechanism mechanism) { return mechanism == Mechanism::window; })) return Transport::window;
  const bool on_node = anywhere([](Mechanism mechanism) { return mechanism != Mechanism::network; });
  return on_node || asked == Transport::automatic ? Transport::message : asked;
}

}  // namespace halocline::drivers
