#include <fmt/format.h>

#include <halocline/kernels/perceptron/ensemble.hpp>
#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/mpi_models/shares.hpp>
#include <halocline/solvers/ensemble/schedule.hpp>

#include "detail/trials.hpp"

namespace halocline::ensemble {
namespace {

constexpr double bytes_a_point = 400;  // of the curve: its scores, their JSON values and that text

/// One learner's pass over some rows.
struct Stage {
  std::string kind;  // in a machine file, where its unit is an operation
  double operations = 0;
};

// The counts below are operations on a row in kernels/perceptron/perceptron.cpp. The probe times the same counts, so
// only their proportions matter, in carrying its shape over to another.

/// `forward`: for each unit, a multiply-add an input, 14 for the tanh, and one for the output. Then about 10 to tally.
Stage predicting(const Problem& problem, Index rows) {
  const auto [inputs, hidden] = problem.shape;
  return {fmt::format("rlnc/{}/predict", name_of(problem.precision)),
          static_cast<double>(rows) * (hidden * (inputs + 15.0) + 10)};
}

/// `step`: a unit takes the 15 of `forward` and 5 in `backward`, a row's column 6 in `gather`, and the error about 30.
/// `update_units` takes a multiply-add a weight for each row, and two for each batch; the rest of a batch is
/// `update_output` and the loops' starts, on 16 lanes. Rows are padded to the widest vector, 64 bytes, and batches to a
/// tile of two. A target takes 6 for each neighbour on a side. Fewer than seven units are no faster to train: each step
/// then waits for the one before.
Stage adjusting(const Problem& problem) {
  const int inputs = problem.shape.inputs;
  const int hidden = std::max(problem.shape.hidden, 7);
  const auto batch = static_cast<double>(problem.batch);
  const auto length = static_cast<double>(perceptron::round_up(inputs + 1, 64 / problem.real_bytes()));
  const double padding = static_cast<double>(perceptron::round_up(problem.batch, 128 / problem.real_bytes())) / batch;
  const double forward = hidden * (inputs + 20.0) + 6 * length + 30;
  const double backward = hidden * length + (2 * hidden * length + 16 * (4.0 * hidden + 60)) / batch;
  return {fmt::format("rlnc/{}/adjust", name_of(problem.precision)),
          static_cast<double>(problem.train_rows) *
              (padding * forward + backward + 6.0 * static_cast<double>(problem.order))};
}

/// What a thread goes through for one learner. It is the same for each, so their number matters little.
/// That is the table by rows and by tiles, and about ten numbers a row of targets, outputs, order and padding.
double working_set_bytes(const Problem& problem) {
  return static_cast<double>(problem.train_rows * problem.real_bytes()) * (2.0 * problem.shape.inputs + 10);
}

/// Appends a stage for `own` learners on one rank.
void append_stage(const Problem& problem, const Stage& stage, Index own, int threads, Program& program) {
  if (own == 0 || stage.operations == 0) return;
  const auto all = static_cast<double>(own);
  const auto busiest = static_cast<double>(divide_up(own, threads));
  program.emplace_back(op::Compute{stage.kind, stage.operations * busiest, working_set_bytes(problem) * threads,
                                   stage.operations * all, 1, busiest * threads / all});
}

/// One pass of these learners, and their outputs for the next.
Program pass_program(const Problem& problem, Index own, int threads) {
  Program program;
  append_stage(problem, adjusting(problem), own, threads, program);
  append_stage(problem, predicting(problem, problem.train_rows), own, threads, program);
  return program;
}

double operations_to_train(const Problem& problem) {
  const double pass = adjusting(problem).operations + predicting(problem, problem.train_rows).operations;
  return pass * static_cast<double>((problem.epochs + 1) * problem.learners);
}

Program trials_program(const Problem& problem, int rank, int ranks, int threads) {
  Program program;
  const Problem trial = trial_problem(problem, 0);
  if (const Index own = trials_of_rank(problem, rank, ranks); own > 0)
    program.emplace_back(
        op::Repeat{own * rings_a_trial * (trial.epochs + 1), pass_program(trial, trial.learners, threads)});
  if (const Index bytes = trial_count(problem) * Index{sizeof(double)}; bytes > 0 && ranks > 1)
    program.emplace_back(op::Collective{op::Collective::Kind::all_reduce, {.count = ranks}, bytes});
  return program;
}

Program rank_program(const Problem& problem, const Decomposition& ring, int rank, int threads) {
  const Index own = ring.block_of(rank).extent(0);
  const double bytes = working_set_bytes(problem) * threads;
  const Program alone = pass_program(problem, own, threads);

  Program epoch;
  for (const HaloPhase& phase : halo_phases(ring, rank, {.width = problem.order})) {
    append_halo_start(phase, rank, problem.train_rows * problem.real_bytes(), Transport::automatic, bytes, epoch);
    epoch.emplace_back(op::Wait{});
  }
  epoch.insert(epoch.end(), alone.begin(), alone.end());

  Program scoring;
  append_stage(problem, predicting(problem, problem.test_rows), own, threads, scoring);
  for (const Index rows : {problem.train_rows, problem.test_rows}) {
    if (rows == 0 || ring.ranks() == 1) continue;
    scoring.emplace_back(op::Collective{op::Collective::Kind::all_reduce,
                                        {.count = ring.ranks()},
                                        (rows + problem.learners) * Index{sizeof(std::uint64_t)}});
  }
  const auto scored_after = [&](Index epochs) {
    Program stretch{op::Repeat{epochs, epoch}};
    stretch.insert(stretch.end(), scoring.begin(), scoring.end());
    return stretch;
  };
  const Index rest = problem.epochs % problem.score_every;
  Program program = trials_program(problem, rank, ring.ranks(), threads);
  program.insert(program.end(), alone.begin(), alone.end());
  program.emplace_back(op::Repeat{problem.epochs / problem.score_every, scored_after(problem.score_every)});
  if (rest > 0) program.emplace_back(op::Repeat{1, scored_after(rest)});
  return program;
}

double rank_bytes(const Problem& problem, Index own_learners, int threads) {
  const auto real = static_cast<double>(problem.real_bytes());
  const auto own = static_cast<double>(own_learners);
  const double columns = problem.shape.inputs + 16;
  const double table =
      static_cast<double>(problem.train_rows + problem.test_rows) * columns * (sizeof(double) + 2 * real);
  const double by_row = own * (real + sizeof(std::uint32_t)) + 6.0 * static_cast<double>(problem.order) * real +
                        threads * (real + sizeof(std::uint64_t));
  const double by_unit = own * columns * (real + sizeof(double)) + threads * static_cast<double>(problem.batch) * real;
  const double curve = bytes_a_point * static_cast<double>(problem.scored_epochs());
  return table + by_row * static_cast<double>(problem.train_rows) + by_unit * problem.shape.hidden + curve;
}

template <class Real, class Space>
Calibration calibrate(const Space& space, Precision precision, double bytes) {
  Problem problem{.train_rows = 1, .shape = {perceptron::friedman_inputs, 10}, .precision = precision};
  problem.train_rows = std::max<Index>(static_cast<Index>(bytes / working_set_bytes(problem)), 256);
  const Index each = std::max<Index>(20'000 / problem.train_rows, 1);
  const Index count = each * space.concurrency();

  std::vector<double> table;
  const auto targets = perceptron::allocate<Real>("targets", 1, problem.train_rows);
  for (Index row = 0; row < problem.train_rows; ++row) {
    const auto values = perceptron::friedman_row(0, row);
    table.insert(table.end(), values.begin(), values.end() - 1);
    targets(0, row) = static_cast<Real>(values.back() / 30);
  }
  const perceptron::Inputs<Real> inputs(space, table, problem.shape.inputs, true);
  const perceptron::Matrix<Real> outputs("halocline::ensemble::outputs", count + 2, inputs.padded_rows());
  perceptron::Learners<Space, Real> learners(space, problem.shape, 0, count, problem.batch);
  learners.draw(0, inputs.rows);
  return [=, tally = perceptron::Tally(inputs.rows, count)](const CostTimer& time) mutable {
    const auto time_stage = [&](const Stage& stage, const std::function<void()>& run) {
      time(stage.kind, bytes, stage.operations * static_cast<double>(each), run);
    };
    time_stage(predicting(problem, inputs.rows), [&] { learners.predict(inputs, outputs, 1, &tally); });
    time_stage(adjusting(problem), [&] { learners.adjust(inputs, targets, outputs, {1, 0.5, {0.01, 0.01}}); });
  };
}

}  // namespace

Schedule make_schedule(const Problem& problem, const Decomposition& ring, const Placement& placement) {
  const double testing = predicting(problem, problem.test_rows).operations *
                         static_cast<double>(problem.scored_epochs() * problem.learners);
  const double trials =
      static_cast<double>(trial_count(problem) * rings_a_trial) * operations_to_train(trial_problem(problem, 0));
  return {.ranks = static_cast<int>(placement.size()),
          .total_work = trials + operations_to_train(problem) + testing,
          .program_of = [=](int rank) { return rank_program(problem, ring, rank, placement[rank].threads); }};
}

std::function<double(int rank)> memory_of_ranks(const Problem& problem, const Decomposition& ring,
                                                const Placement& placement) {
  return [=](int rank) { return rank_bytes(problem, ring.block_of(rank).extent(0), placement[rank].threads); };
}

Calibration make_calibration(const AnySpace& any_space, const std::vector<double>& working_set_bytes) {
  std::vector<Calibration> parts;
  for (const Precision precision : {Precision::single, Precision::twice}) {
    // The largest would take a pass over a million rows.
    for (const double bytes : std::span(working_set_bytes).first(working_set_bytes.size() - 1)) {
      with_space(any_space, [&](auto space) {
        with_real(precision, [&](auto real) { parts.push_back(calibrate<decltype(real)>(space, precision, bytes)); });
      });
    }
  }
  return [parts](const CostTimer& time) {
    for (const Calibration& part : parts) part(time);
  };
}

Decomposition deal_learners(Index learners, const Placement& placement) {
  std::vector<std::vector<int>> nodes(node_count(placement));
  for (int rank = 0; rank < std::ssize(placement); ++rank) nodes[placement[rank].node].push_back(rank);

  const Shares of_nodes{.items = learners, .ranks = static_cast<int>(nodes.size())};
  std::vector<Index> sizes;
  std::vector<int> owners;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    std::vector<int>& ranks = nodes[node];
    std::ranges::sort(ranks, {}, [&](int rank) { return std::pair(placement[rank].socket, rank); });
    const Shares of_ranks{.items = of_nodes.count(node), .ranks = static_cast<int>(ranks.size())};
    for (int i = 0; i < std::ssize(ranks); ++i) {
      sizes.push_back(of_ranks.count(i));
      owners.push_back(ranks[i]);
    }
  }
  return Decomposition(std::array{learners}, static_cast<int>(placement.size()), true, 0, {sizes}).with_owners(owners);
}

}  // namespace halocline::ensemble
