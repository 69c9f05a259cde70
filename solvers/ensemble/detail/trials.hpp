#pragma once

// Chooses the weight decay by cross-validation on the training rows. A trial trains small rings with one decay on all
// folds but one, and is scored on that one. A learner's own out-of-bag rows would not do: its neighbours train on them,
// and the coupling passes on what they learn.

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

namespace halocline::ensemble {

/// None if the decay is given, or if there are so many rows for each weight that a network cannot fit their noise.
Index trial_count(const Problem& problem);
/// Trials are dealt to the ranks in turn.
Index trials_of_rank(const Problem& problem, int rank, int ranks);
inline constexpr Index rings_a_trial = 2;
/// The training run of each of a trial's rings, with the rows that it is scored on as its test rows.
Problem trial_problem(const Problem& problem, Index trial);

/// Collective. Every rank gets the same, in any layout.
double choose_decay(const AnySpace& space, const Communicator& world, const Problem& problem, const Examples& rows);

}  // namespace halocline::ensemble
