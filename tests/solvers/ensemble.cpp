// rlnc on the job's ranks, against a plain sequential Algorithm 1, against one thread, and against its own schedule.

#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/ensemble/ensemble.hpp>
#include <halocline/solvers/ensemble/schedule.hpp>
#include <halocline/solvers/ensemble/training.hpp>

#include "support/helpers.hpp"
#include "support/plain_perceptron.hpp"
#include "support/pmpi.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using namespace ensemble;  // NOLINT(google-build-using-namespace)
using Threads = Kokkos::DefaultHostExecutionSpace;
using perceptron::Weights;

struct Case {
  Problem problem;
  struct {
    Examples train;
    Examples test;
  } dataset;

  explicit Case(int seed) {
    Dice dice(seed);
    problem = {.train_rows = dice.between(2, 300),
               .test_rows = dice.coin() ? dice.between(1, 300) : 0,
               .shape = {1 + dice.below(seed % 4 == 0 ? 50 : 12), 1 + dice.below(23)},
               .learners = dice.between(1, 13),
               .epochs = dice.between(1, 6),
               .learning_rate = 0.03,
               .precision = dice.coin() ? Precision::single : Precision::twice,
               .seed = seed,
               .score_every = dice.between(1, 4)};
    problem.order = dice.between(0, (problem.learners - 1) / 2);
    problem.eta = dice.unit() / static_cast<double>(std::max<Index>(problem.order, 1));
    problem.batch = std::min(dice.between(3, 80), problem.train_rows);
    problem.decay = seed % 3 == 0 ? seed % 50 : 0;
    for (const auto& [examples, rows] :
         {std::pair(&dataset.train, problem.train_rows), {&dataset.test, problem.test_rows}}) {
      for (Index row = 0; row < rows; ++row) {
        for (int i = 0; i < problem.shape.inputs; ++i) examples->inputs.push_back(3 * dice.unit() - 1.5);
        examples->targets.push_back(std::sin(2 * examples->inputs.back()) + dice.unit() / 4);
      }
    }
  }

  [[nodiscard]] std::vector<double> outputs(const Weights& weights, const Examples& examples) const {
    std::vector<double> all;
    for (std::size_t row = 0; row < examples.targets.size(); ++row)
      all.push_back(plain_output(problem.shape, weights, &examples.inputs[row * problem.shape.inputs]));
    return all;
  }

  /// One epoch of one learner. `coupling` is, by row, eta times the sum of its neighbours' errors.
  void descend(Index learner, Index epoch, const std::vector<double>& coupling, Weights& weights) const {
    const bool first_pass = epoch == 0;
    const auto [inputs, hidden] = problem.shape;
    std::vector<std::uint32_t> bootstrap(problem.train_rows);
    perceptron::draw_bootstrap(problem.seed, learner, bootstrap);
    const perceptron::Rates rates = problem.rates_in(first_pass ? 1 : epoch);
    for (int i = 0; i < hidden * (inputs + 1) && !first_pass; ++i) {
      if (i % (inputs + 1) < inputs)
        weights[i] /= 1 + 2 * rates.hidden * problem.decay.value_or(0) / static_cast<double>(problem.batch);
    }
    for (Index first = 0; first < problem.train_rows; first += problem.batch) {
      const Weights before = weights;
      for (const std::size_t row :
           std::span(bootstrap).subspan(first, std::min(problem.batch, problem.train_rows - first))) {
        Weights gradient;
        const double output = plain_output(problem.shape, before, &dataset.train.inputs[row * inputs], &gradient);
        const double slope =
            (2 * (output - dataset.train.targets[row]) + coupling[row]) / static_cast<double>(problem.batch);
        for (int i = 0; i < std::ssize(weights); ++i)
          weights[i] -= (i < hidden * (inputs + 1) ? rates.hidden : rates.output) * slope * gradient[i];
      }
    }
  }

  /// With no regard to any other learner: its first pass, and `epochs` more.
  [[nodiscard]] Weights alone(Index learner, Index epochs) const {
    Weights weights = perceptron::initial_weights(problem.shape, problem.seed, learner);
    for (Index epoch = 0; epoch <= epochs; ++epoch)
      descend(learner, epoch, std::vector<double>(problem.train_rows), weights);
    return weights;
  }

  [[nodiscard]] std::vector<Weights> algorithm_1() const {
    const Index n = problem.learners;
    std::vector<Weights> ring;
    for (Index i = 0; i < n; ++i) ring.push_back(alone(i, 0));
    for (Index epoch = 1; epoch <= problem.epochs; ++epoch) {
      std::vector<std::vector<double>> last;
      for (const Weights& weights : ring) last.push_back(outputs(weights, dataset.train));
      for (Index i = 0; i < n; ++i) {
        std::vector<double> coupling(problem.train_rows);
        for (Index j = 0; j < n; ++j) {
          if (j == i || std::min((i - j + n) % n, (j - i + n) % n) > problem.order) continue;
          for (Index row = 0; row < problem.train_rows; ++row)
            coupling[row] += problem.eta * (last[j][row] - dataset.train.targets[row]);
        }
        descend(i, epoch, coupling, ring[i]);
      }
    }
    return ring;
  }

  void expect_weights(const Training& training, const std::vector<Weights>& ring) const {
    const double tolerance = problem.precision == Precision::single ? 1e-4 : 1e-12;
    for (Index own = 0; own < std::ssize(training.weights); ++own)
      EXPECT_THAT(training.weights[own],
                  testing::Pointwise(testing::DoubleNear(tolerance), ring[training.first + own]));
  }

  void expect_score(const Score& score, const std::vector<Weights>& ring, const Examples& examples) const {
    const auto n = static_cast<double>(ring.size());
    const auto rows = static_cast<double>(examples.targets.size());
    std::vector<double> mean_errors(examples.targets.size());
    double members = 0;
    for (const Weights& weights : ring) {
      for (std::size_t row = 0; const double output : outputs(weights, examples)) {
        members += std::pow(output - examples.targets[row], 2) / n / rows;
        mean_errors[row] += (output - examples.targets[row]) / n;
        ++row;
      }
    }
    const double tolerance = problem.precision == Precision::single ? 1e-4 : 1e-9;
    EXPECT_NEAR(score.member_error(), members, tolerance);
    EXPECT_NEAR(score.error,
                std::inner_product(mean_errors.begin(), mean_errors.end(), mean_errors.begin(), 0.0) / rows, tolerance);
  }

  [[nodiscard]] Training train_on(const Communicator& ranks, const AnySpace& space = Threads{}) const {
    const auto trainer = make_trainer(space, ranks, problem, dataset.train, dataset.test);
    trainer->start();
    trainer->take_epochs(0, problem.epochs);
    return trainer->training();
  }
};

TEST(RLNC, AgreesWithAlgorithm1) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const Case given(seed);
    const Training training = given.train_on(world());
    const std::vector<Weights> ring = given.algorithm_1();
    given.expect_weights(training, ring);
    EXPECT_EQ(world().all_reduce(Index{std::ssize(training.weights)}, Reduction::sum), given.problem.learners);
    EXPECT_EQ(std::ssize(training.curve), divide_up(given.problem.epochs, given.problem.score_every));
    const CurvePoint& last = training.curve.back();
    given.expect_score(last.train, ring, given.dataset.train);
    if (given.problem.test_rows > 0) given.expect_score(last.test.value(), ring, given.dataset.test);
  }
}

TEST(RLNC, WithoutCouplingIsIndependentBagging) {
  for (int seed = 100; seed < 110; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Case given(seed);
    given.problem.eta = 0;
    const Training training = given.train_on(world());
    std::vector<Weights> bag;
    for (Index i = 0; i < given.problem.learners; ++i) bag.push_back(given.alone(i, given.problem.epochs));
    given.expect_weights(training, bag);
    given.problem.order = 0;
    EXPECT_EQ(given.train_on(world()).weights, training.weights);
  }
}

TEST(RLNC, HasTheBitsOfOneThreadAndTheTrafficOfItsSchedule) {
  Machine machine{.compute = {{"rlnc", {{.seconds_per_unit = 1e-9}}}}};
  for (const Mechanism mechanism : all_mechanisms)
    machine.links[mechanism].one_way.segments = {{0, mechanism == Mechanism::window ? 1e-7 : 1e-6, 0}};
  const Communicator alone = world().split(world().rank());
  for (int seed = 200; seed < 240; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Case given(seed);
    if (seed % 5 == 0) given.problem.decay.reset();
    const bool split = seed % 2 == 0 && world().size() > 1;
    const Communicator ranks = split ? world().with_emulated_nodes(std::vector{world().size() - 1, 1}) : world();
    const Training training = given.train_on(ranks);
    const Training theirs = given.train_on(alone, LightestSpace{});
    EXPECT_EQ(gather_learners(ranks, given.problem, training, true), theirs.weights);
    EXPECT_EQ(training.curve, theirs.curve);
    const Placement& placement = ranks.topology().placement;
    const Decomposition ring = deal_learners(given.problem.learners, placement);
    EXPECT_EQ(ranks.total(training.traffic),
              simulate(make_schedule(given.problem, ring, placement), placement, machine).traffic);

    Case longer = given;
    longer.problem.epochs *= 2;
    const auto sent_in = [&](const Case& which) {
      seen_by_pmpi = {};
      static_cast<void>(which.train_on(ranks));
      return seen_by_pmpi.bytes;
    };
    const auto set_up_and_run = sent_in(given);
    EXPECT_EQ(sent_in(longer) - set_up_and_run, training.traffic[Mechanism::network].bytes);
  }
}

TEST(Ring, IsDealtEvenlyOverNodesAndThenRanksInArcs) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    const int nodes = 1 + dice.below(6);
    Placement placement;
    for (int node = 0; node < nodes; ++node) placement.insert(placement.end(), dice.between(1, 5), {.node = node});
    placement = shuffled(dice, placement);
    const Index learners = dice.between(1, 60);
    const Decomposition ring = deal_learners(learners, placement);

    std::vector<std::vector<Index>> shares(nodes);
    std::vector<int> node_of(learners, -1);
    for (int rank = 0; rank < ring.ranks(); ++rank) {
      const Box arc = ring.block_of(rank);
      shares[placement[rank].node].push_back(arc.extent(0));
      std::fill_n(node_of.begin() + arc.lo[0], arc.extent(0), placement[rank].node);
    }
    EXPECT_TRUE(std::ranges::is_sorted(node_of) && node_of[0] == 0);
    for (const std::vector<Index>& share : shares) {
      EXPECT_THAT(std::reduce(share.begin(), share.end()),
                  testing::AnyOf(learners / nodes, divide_up(learners, nodes)));
      EXPECT_LE(std::ranges::max(share) - std::ranges::min(share), 1);
    }
  }
}

TEST(Ensemble, LearnsFromTheCallersOwnViewsWithTheSameBitsInAnyLayout) {
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> x("halocline::test::x", 900, 3);
  const Kokkos::View<double*, Kokkos::HostSpace> y("halocline::test::y", 900);
  Dice dice(0);
  for (int row = 0; row < 900; ++row) {  // the last column stays 0
    x(row, 0) = 1000 + 4 * dice.unit();
    x(row, 1) = 1e-3 * dice.unit();
    y(row) = 50 + std::sin(x(row, 0)) + 1e3 * x(row, 1);
  }
  const std::pair known(0, 800);
  const auto learn = [&](const AnySpace& space, const Communicator& ranks) {
    const std::pair mine = ranks.rank() == 0 ? known : std::pair(0, 0);
    const Kokkos::View<double*, Kokkos::HostSpace> predicted("halocline::test::predicted", 900);
    train(space, ranks, Kokkos::subview(x, mine, Kokkos::ALL), Kokkos::subview(y, mine), {.learners = 7})
        .predict(space, x, predicted);
    return std::vector(predicted.data() + known.second, predicted.data() + 900);
  };
  const std::vector<double> predicted = learn(Threads{}, world());
  EXPECT_THAT(predicted,
              testing::Pointwise(testing::DoubleNear(0.1), std::vector(y.data() + known.second, y.data() + 900)));
  EXPECT_EQ(predicted, learn(LightestSpace{}, world().split(world().rank())));

  EXPECT_THAT(message_of<InputError>([&] { train(Threads{}, world(), x, y, {.learners = 2}); }),
              testing::HasSubstr("more than 2 learners"));
  EXPECT_THAT(message_of<AgreedError>(
                  [&] { train(Threads{}, world(), x, y, {.learners = 3, .learning_rate = 30, .decay = 0}); }),
              testing::HasSubstr("the loss grew"));
  x(17, 1) = HUGE_VAL;
  EXPECT_EQ(message_of<InputError>([&] { train(Threads{}, world(), x, y); }), "row 17 has the value inf");
}

}  // namespace
}  // namespace halocline::test
