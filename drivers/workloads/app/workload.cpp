#include "workloads/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/mpi_models/description.hpp>

#include "description_file.hpp"

namespace halocline::drivers {
namespace {

class App final : public Workload, public Foreign, public Growing, public Rearrangeable {
 public:
  App() : Workload({"app", "Your own program, as a TOML file describes it", "app ocean.toml --size 240x360"}) {}

  void add_options(Options& options) override {
    options.text(required("description", "FILE.toml", "Its grid and phases"), path_);
    options.extents({"--size", "N[xN[xN]]", "In place of the file's size"}, size_);
    options.integer({"--steps", "N", "In place of the file's steps"}, steps_, 1, app::max_steps);
  }

  void load(const Context& context) override {
    app_ = app::parse_description(read_text(path_), path_);
    refuse_if(!size_.empty() && app_.extents.empty(),
              "{} has no cells for --size to change; record the size that you mean", path_);
    refuse_if(!size_.empty() && size_.size() != app_.extents.size(), "--size {} has {} axes, and the grid of {} has {}",
              fmt::join(size_, "x"), size_.size(), path_, app_.extents.size());
    if (!size_.empty()) app_.extents = size_;
    refuse_if(steps_ > 1 && app_.evidence && app_.steps == 1,
              "{} describes a whole run, in which no loop was found, so --steps would repeat all of it", path_);
    if (steps_ > 0) app_.steps = steps_;
    for (const app::Phase& phase : app_.phases) {
      if (phase.every > app_.steps)
        context.warn("{}: a phase with every = {} does not happen in {} step(s)", path_, phase.every, app_.steps);
      double bytes = static_cast<double>(phase.fields) * static_cast<double>(phase.field_bytes);
      for (int axis = 0; axis < std::ssize(app_.extents); ++axis) {
        refuse_if(phase.halo.width[axis] > app_.extents[axis],
                  "{}: a halo of width {} is wider than the grid's {} cell(s) along axis {}", path_,
                  phase.halo.width[axis], app_.extents[axis], axis);
        bytes *= static_cast<double>(app_.extents[axis]);
      }
      refuse_if(bytes > 1e17, "{}: a phase's fields take {:.3g} bytes, past the limit of 1e17", path_, bytes);
    }
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions& options) const override {
    const Decomposition decomposition = decompose(app_, placement);
    const Point& blocks = decomposition.blocks();
    Plan plan{.settings = {{"name", app_.name},
                           {"size", app_.extents},
                           {"steps", app_.steps},
                           {"grid", std::vector(blocks.begin(), blocks.begin() + decomposition.dimensions())}},
              .schedule = make_schedule(app_, decomposition, placement[0].threads),
              .memory_bytes = [app = app_, decomposition](int rank) { return memory_bytes(app, decomposition, rank); }};
    if (app_.extents.empty()) plan.settings.erase("size");
    refuse_if(options.work_seconds && plan.schedule.total_work == 0,
              path_ + ": --work-seconds is divided in proportion to the phases' seconds_per_cell, and none has any");
    return plan;
  }

  [[nodiscard]] std::optional<Schedule> node_aware_schedule(const Placement& placement) const override {
    if (app_.node_aware || app_.extents.empty()) return std::nullopt;
    app::Description placed = app_;
    placed.node_aware = true;
    return make_schedule(placed, decompose(placed, placement), placement[0].threads);
  }

  [[nodiscard]] Growth grown(double factor) const override {
    refuse_if(app_.extents.empty(),
              "{} has no cells that could grow; describe a weak series, and study that as --strong", path_);
    return grow_extents("--size", app_.extents, factor,
                        "the cells grow in proportion to the cores, over the same steps");
  }

  [[nodiscard]] bool threaded() const override { return app_.threaded; }
  [[nodiscard]] std::string program() const override { return app_.command.empty() ? "PROGRAM" : app_.command; }

 private:
  app::Description app_;
  std::string path_;
  std::vector<Index> size_;
  Index steps_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_app() { return std::make_unique<App>(); }

}  // namespace halocline::drivers
