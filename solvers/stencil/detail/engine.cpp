#include "engine.hpp"

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>

#include "app_description.hpp"
#include "copies.hpp"
#include "field_checks.hpp"
#include "tap_tables.hpp"
#include "trial.hpp"

namespace halocline::stencil {
namespace {

template <class T>
class RoundEngine final : public Engine<T> {
  using Call = typename Engine<T>::Call;

 public:
  explicit RoundEngine(std::unique_ptr<const Backend<T>> backend) : backend_(std::move(backend)) {}

  void prepare(Setting& setting, const Call& call) override { prepare_for(setting, call, false); }

  void advance(Setting& setting, const Call& call) override {
    prepare_for(setting, call, false);
    if (call.steps == 0) return backend_->fence();
    const Stopwatch watch;
    waited_seconds_ = 0;
    if (call.steps != plan_->job.steps || plan_->rounds.empty()) {
      plan_->job.steps = call.steps;
      plan_->rounds = plan_rounds(plan_->job, setting.decomposition, setting.world.rank(), plan_->arrangement.depth);
    }
    Copies<T> copies = open(setting, call);
    Index step = setting.step;
    for (const Round& round : plan_->rounds) {
      for (Index i = 0; i < round.count && !round.stages.empty(); ++i, step += round.steps)
        take_round(setting, call, round, step, copies);
    }
    copies.close();
    backend_->fence();
    setting.step += call.steps;
    if (!setting.receivers.empty()) setting.sampled_steps += call.steps;
    step_seconds_ = (watch.seconds() - waited_seconds_) / static_cast<double>(call.steps);
  }

  double reduce(Setting& setting, const Call& call, Reduction reduction) override {
    prepare_for(setting, call, true);
    Copies<T> copies = open(setting, call);
    const Box block = call.form.to_zyx(setting.decomposition.block_of(setting.world.rank()));
    if (plan_->halo && !block.empty())
      plan_->halo->exchange(copies.travellers(), exchanged_layers(call.form, setting.decomposition, 1),
                            [](const Poll& /*poll*/) {});
    copies.fill_walls(block);
    sweep(call, block, {copies.operands(), extents(setting), setting.step}, {});
    const double result = backend_->reduce(setting.world, reduction, block, copies.operands()[0].result);
    copies.close();
    backend_->fence();
    return result;
  }

  [[nodiscard]] StencilPlan plan() const override {
    if (!plan_) return {};
    const auto [steps, tile_bytes] = plan_->job.blocking;
    const int depth = plan_->arrangement.depth;
    if (!plan_->arrangement.tiled) return {depth};
    return {depth, static_cast<int>(divide_up(depth, divide_up(depth, steps))), tile_bytes};
  }

  [[nodiscard]] Traffic traffic() const override {
    Traffic traffic = earlier_traffic_;
    if (plan_ && plan_->halo) traffic += plan_->halo->traffic();
    if (plan_ && plan_->settlers) traffic += plan_->settlers->traffic();
    return traffic;
  }

  [[nodiscard]] std::vector<Connection> connections() const override {
    return plan_ && plan_->halo ? plan_->halo->connections() : std::vector<Connection>{};
  }

  [[nodiscard]] std::string app_description(const Setting& setting) const override {
    refuse_if(!plan_ || step_seconds_ == 0, "a stencil can describe itself only after it has taken some steps");
    const auto space = backend_->host();
    const int threads = space ? with_space(*space, [](const auto& own) { return own.concurrency(); }) : 1;
    const double seconds = setting.world.all_reduce(step_seconds_ * threads, Reduction::sum) / setting.world.size();
    // Without neighbours, a depth beyond one pass meant nothing.
    const int depth = exchanges(plan_->job.form, setting.decomposition) ? plan().depth : plan().pass_steps;
    return describe_as_app(setting, plan_->job, depth, seconds);
  }

 private:
  /// All of a call that a plan depends on, but for its steps.
  struct Key {
    Form form;
    bool packed = true;
    std::vector<std::pair<bool, bool>> walls;  // whether a field has any that are kept, and any with a condition

    friend bool operator==(const Key&, const Key&) = default;
  };

  struct Plan {
    Key key;
    Index tuned_steps = 0;
    Job job;
    Arrangement arrangement;
    std::vector<Round> rounds{};  // of the job's steps
    std::unique_ptr<Exchanger<T>> halo{};
    std::unique_ptr<Exchanger<T>> settlers{};
    std::optional<TapTables<T>> taps{};
    Index taps_revision = -1;
  };

  void prepare_for(Setting& setting, const Call& call, bool reduces) {
    refuse_if(call.steps < 0, "a stencil cannot take {} steps", call.steps);
    Key key{call.form, check_fields(setting, call.form, call.fields, reduces), {}};
    for (const Argument<T>& field : call.fields) {
      key.walls.emplace_back(any_wall(call.form, setting.decomposition, field.walls, is_kept),
                             any_wall(call.form, setting.decomposition, field.walls, std::not_fn(is_kept)));
    }
    // A plan serves fewer steps too, but not many more.
    const bool outgrown =
        plan_ && call.steps > 3 * plan_->tuned_steps && plan_->tuned_steps < 1000 && !setting.options.depth;
    if (!plan_ || plan_->key != key || outgrown) make_plan(setting, call, std::move(key), reduces);
    if (!reduces && plan_->taps_revision != setting.revision) {
      setting.world.agree([&] { plan_->taps.emplace(setting, *backend_, call.form, plan_->arrangement.depth); });
      plan_->taps_revision = setting.revision;
    }
  }

  void make_plan(Setting& setting, const Call& call, Key key, bool reduces) {
    earlier_traffic_ = traffic();
    plan_.reset();
    const StencilOptions& options = setting.options;
    const auto [blocking, slowness] =
        reduces ? TrialResult{} : choose_blocking(setting, *backend_, passes_, call, key.packed);
    Job job{.form = call.form,
            .steps = call.steps,
            .blocking = blocking,
            .depth = reduces ? 1 : options.depth,
            .order = options.halo.order,
            .transport = options.halo.transport,
            .on_device = call.kernel.on_host == nullptr,
            .held_depth = key.packed ? held_depth(setting, call.form) : 0,
            .memory_allowance = 1.1};
    for (int steps = 2; steps < 2 * blocking.steps; steps *= 2)
      job.measured_steps.push_back(std::min(steps, blocking.steps));
    const int depth = job.depth ? *job.depth : choose_depth(setting, job, slowness);

    bool keeps_ghosts = false;
    for (std::size_t field = 0; field < key.walls.size(); ++field)
      keeps_ghosts |= call.form.fields[field].spread && key.walls[field].first;
    Plan plan{std::move(key), std::max<Index>(call.steps, 1), job, arrange(setting, job, depth, keeps_ghosts)};
    std::optional<Copies<T>> copies;
    setting.world.agree([&] { copies.emplace(setting, *backend_, plan.arrangement, call.form, call.fields); });
    make_exchangers(setting, *copies, plan);
    backend_->fence();
    plan_.emplace(std::move(plan));
  }

  static int choose_depth(const Setting& setting, const Job& job, double slowness) {
    if (exchanges(job.form, setting.decomposition)) {
      const std::optional<Machine>& machine = setting.options.halo.machine;
      return try_tuning(job, setting.decomposition, setting.world, machine ? &*machine : nullptr, slowness).depth;
    }
    if (job.blocking.steps == 1) return 1;
    const Index steps = std::max<Index>(job.steps, 1);  // in rounds of two passes
    return static_cast<int>(divide_up(steps, divide_up(steps, 2 * Index{job.blocking.steps})));
  }

  void make_exchangers(const Setting& setting, Copies<T>& copies, Plan& plan) const {
    const HaloShape& shape = plan.arrangement.shape;
    const Form& form = plan.job.form;
    const HaloOptions& options = setting.options.halo;
    if (const auto arrays = copies.travellers(); !arrays.empty())
      plan.halo = backend_->make_exchanger(setting.world, setting.decomposition, shape, arrays, options);
    if (const auto arrays = settlers(setting, copies, plan); !arrays.empty()) {
      const Decomposition blocks =
          plan.arrangement.keeps_ghosts ? with_wall_ghosts(setting.decomposition, form.reach) : setting.decomposition;
      plan.settlers =
          backend_->make_exchanger(setting.world, blocks, halo_shape(form, plan.arrangement.depth), arrays, options);
    }
  }

  /// In the indices of the grid that they are exchanged on.
  static std::vector<Array<T>> settlers(const Setting& setting, const Copies<T>& copies, const Plan& plan) {
    Point origin{};
    for (int axis = 0; axis < max_dimensions && plan.arrangement.keeps_ghosts; ++axis)
      origin[axis] = setting.decomposition.periodic(axis) ? 0 : -plan.job.form.reach[axis];
    std::vector<Array<T>> arrays = copies.settlers();
    for (Array<T>& array : arrays) array.held = relative_to(array.held, plan.job.form.to_zyx(origin));
    return arrays;
  }

  Copies<T> open(Setting& setting, const Call& call) {
    Copies<T> copies(setting, *backend_, plan_->arrangement, call.form, call.fields);
    copies.open();
    if (plan_->settlers && !setting.decomposition.block_of(setting.world.rank()).empty()) {
      plan_->settlers->exchange(settlers(setting, copies, *plan_),
                                exchanged_layers(call.form, setting.decomposition, plan_->arrangement.depth),
                                [](const Poll& /*poll*/) {});
    }
    copies.settle();
    return copies;
  }

  [[nodiscard]] Point extents(const Setting& setting) const {
    return plan_->job.form.to_zyx(setting.decomposition.domain()).hi;
  }

  void sweep(const Call& call, const Box& box, const Operands<T>& operands, const Poll& poll) const {
    if (call.kernel.on_host != nullptr)
      return passes_.sweep(*backend_->host(), call.form, *call.kernel.on_host, box, operands, poll);
    call.kernel.sweep(box, operands);
    if (poll) poll();
  }

  void take_round(Setting& setting, const Call& call, const Round& round, Index first_step, Copies<T>& copies) {
    const Form& form = call.form;
    const bool tiled = plan_->arrangement.tiled;
    TapTables<T>& taps = *plan_->taps;
    taps.load(first_step, round.steps);
    int step = 0;
    Operands<T> operands{copies.operands(), extents(setting), first_step, taps.sources(0), taps.receivers(0)};
    const auto take = [&](const Pass& pass, const Poll& poll) {
      if (!tiled) return sweep(call, form.to_zyx(pass.box), operands, poll);
      passes_.tiles(*backend_->host(), form, *call.kernel.on_host, form.to_zyx(pass), operands,
                    plan_->job.blocking.tile_bytes, poll);
    };
    const auto take_whole = [&](const Pass& pass, const Poll& poll) {
      if (!tiled) copies.fill_walls(form.to_zyx(pass.box));
      take(pass, poll);
    };

    for (const Pass& stage : round.stages) {
      if (step == 0 && plan_->halo) {
        const Point layers = exchanged_layers(form, setting.decomposition, round.steps);
        copies.lend_rims(layers);
        Stopwatch waiting;
        plan_->halo->exchange(copies.travellers(), layers, [&](const Poll& poll) {
          waited_seconds_ += waiting.seconds();
          take_whole(round.interior, poll);
          waiting = {};
        });
        waited_seconds_ += waiting.seconds();
        if (!tiled && !round.boundary.empty()) copies.fill_walls(form.to_zyx(stage.box));
        for (const Pass& pass : round.boundary) take(pass, {});
      } else {
        take_whole(stage, {});
      }
      copies.turn();
      if (!tiled) apply_taps(form, operands);
      step += stage.steps;
      operands = {copies.operands(), operands.extents, first_step + step, taps.sources(step), taps.receivers(step)};
    }
    taps.append_samples(round.steps, setting.samples);
  }

  /// After a sweep.
  void apply_taps(const Form& form, const Operands<T>& operands) const {
    for (int field = 0; field < std::ssize(form.fields); ++field) {
      if (form.fields[field].role != Role::updated) continue;
      if (!operands.sources.taps.empty()) backend_->tap(operands.fields[field].cells, field, operands.sources, true);
      if (!operands.receivers.taps.empty())
        backend_->tap(operands.fields[field].cells, field, operands.receivers, false);
    }
  }

  std::unique_ptr<const Backend<T>> backend_;
  HostPasses<T> passes_;
  std::optional<Plan> plan_;
  Traffic earlier_traffic_;
  // Of the last advance:
  double waited_seconds_ = 0;
  double step_seconds_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Engine<T>> Engine<T>::make(std::unique_ptr<const Backend<T>> backend) {
  return std::make_unique<RoundEngine<T>>(std::move(backend));
}

template class Engine<float>;
template class Engine<double>;

}  // namespace halocline::stencil
