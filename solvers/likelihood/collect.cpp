#include <halocline/base/bytes.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

#include "detail/bins.hpp"

namespace halocline::likelihood {
namespace {

Sample collect_part(const Team& team, const Communicator& world, const SampleModel& model, const std::string& source,
                    const AnyMatrix<const double>& rows) {
  constexpr Index batch = 64 * block_events;
  const auto count = static_cast<Index>(rows.extent(0));
  const Index columns = world.all_reduce(Index{count > 0 ? rows.extent_int(1) : 0}, Reduction::max);
  const bool weighted = columns > std::ssize(model.observables);
  world.agree([&] {
    refuse_if(count > 0 && rows.extent(1) != model.observables.size() + (weighted ? 1 : 0),
              "{}: rank {}'s have {} column(s); every rank's need the {} observable(s), and may have a weight", source,
              world.rank(), rows.extent(1), model.observables.size());
  });

  Collector collector(model, team.deal(), source,
                      {weighted ? LastColumn::Kind::weights : LastColumn::Kind::none, "the last column"});
  for (int rank = 0; rank < world.size(); ++rank) {
    for (Index first = 0;; first += batch) {
      std::vector<double> some;
      for (Index row = first; rank == world.rank() && row < std::min(first + batch, count); ++row) {
        for (Index column = 0; column < columns; ++column) some.push_back(rows(row, column));
      }
      some = from_bytes<double>(world.broadcast(bytes_of<double>(some), rank));
      if (some.empty()) break;
      collector.add(some);
    }
  }
  return collector.sample(team);
}

Sample collect_part(const Team& /*team*/, const Communicator& world, const SampleModel& model,
                    const std::string& source, const Histogram& own) {
  Histogram whole{from_root(world, [&] { return own.edges; })};
  world.agree([&] {
    check_histogram(model, own, source);
    refuse_if(own.edges != whole.edges, "{}: the bins of rank {} are not those of rank 0", source, world.rank());
  });
  whole.counts.resize(own.counts.size());
  for (int rank = 0; rank < world.size(); ++rank) {
    const Values part = from_bytes<double>(world.broadcast(bytes_of<double>(own.counts), rank));
    std::ranges::transform(whole.counts, part, whole.counts.begin(), std::plus{});
  }
  const auto [inside, dropped] = cut_to_ranges(model, whole, source);
  return sample_of(inside, dropped, source);
}

}  // namespace

Dataset collect(const AnySpace& space, const Communicator& world, const NamedModel& model,
                const std::vector<Observed>& own) {
  model.check_complete();
  std::string kinds;
  for (const Observed& part : own) kinds += std::to_string(part.index());
  const std::string roots = world.broadcast(kinds);
  world.agree([&] {
    refuse_if(own.size() != model.samples.size(), "{} has {} sample(s), but there is data for {}", model.path,
              model.samples.size(), own.size());
    refuse_if(kinds != roots, "of ranks 0 and {}, one gives events where the other gives a histogram", world.rank());
  });
  std::vector<Sample> samples;
  for (const SampleModel& sample : model.samples) {
    const std::string source = sample.name.empty() ? "the events" : fmt::format("the events of '{}'", sample.name);
    samples.push_back(
        std::visit([&](const auto& part) { return collect_part({space, world}, world, sample, source, part); },
                   own[samples.size()]));
  }
  return Dataset::observed(model, std::move(samples));
}

}  // namespace halocline::likelihood
