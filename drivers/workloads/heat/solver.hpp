#pragma once

#include <utility>

#include <halocline/comm/halo.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/diffusion.hpp>

#include "rounds.hpp"

namespace halocline::drivers::heat {

/// A distributed field, and all that it takes to advance it. Construction is collective.
template <class Space, int Dim>
class Solver {
 public:
  Solver(const Space& space, const Communicator& world, const Problem& problem, const Decomposition& decomposition,
         const Tuning& tuning)
      : space_(space),
        grid_(world, decomposition, halo_shape(tuning.depth)),
        now_(allocate("halocline::heat::field")),
        next_(allocate("halocline::heat::field")),
        halo_(space, grid_, now_,
              {.transport = tuning.transport,
               .order = halo_order(problem),
               .machine = tuning.machine != nullptr ? std::optional(*tuning.machine) : std::nullopt}),
        diffusion_(space, problem.rate),
        problem_(problem),
        depth_(tuning.depth) {}

  /// The rank's cells as they are now.
  [[nodiscard]] Block<Dim> block() const { return {now_, origin_, grid_.block(), grid_.decomposition().domain().hi}; }
  [[nodiscard]] const Halo& halo() const { return halo_; }

  /// Collective.
  void take_steps(Index steps) {
    problem_.steps = steps;
    for (const Round& round : plan_rounds(problem_, grid_.decomposition(), grid_.communicator().rank(), depth_)) {
      for (Index i = 0; i < round.count && !round.stages.empty(); ++i) take(round);
    }
  }

 private:
  [[nodiscard]] Field<Dim> allocate(const std::string& label) const {
    Field<Dim> field;
    grid_.communicator().agree([&] { field = grid_.template make_field<double>(label, space_); });
    return field;
  }

  void take(const Round& round) {
    auto exchange = halo_.start(now_);
    advance(round.interior, [&exchange] { exchange.progress(); });
    exchange.finish();
    for (const DiffusionPass& pass : round.boundary) advance(pass);
    std::swap(now_, next_);
    for (const DiffusionPass& stage : std::span(round.stages).subspan(1)) {
      advance(stage);
      std::swap(now_, next_);
    }
  }

  void advance(const DiffusionPass& pass, const std::function<void()>& poll = {}) const {
    const DiffusionPass local{relative_to(pass.box, origin_), relative_to(pass.domain, origin_), pass.steps};
    diffusion_.advance(space_, local, now_, next_, poll);
  }

  Space space_;
  Grid<Dim> grid_;
  Point origin_ = grid_.padded_block().lo;
  Field<Dim> now_;
  Field<Dim> next_;
  Halo halo_;
  Diffusion<Space, Dim> diffusion_;
  Problem problem_;
  int depth_;
};

}  // namespace halocline::drivers::heat
