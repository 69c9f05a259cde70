// Seeded lists, fields, transports and nodes, on the host and on a device.

#include <map>

#include "support/any_field.hpp"
#include "support/random_job.hpp"
#include "support/tested_space.hpp"

namespace halocline::test {
namespace {

/// Every rank's lists, which every rank can draw.
struct Lists {
  std::vector<std::vector<Index>> owned;
  std::vector<std::vector<Index>> needed;

  Lists(Dice& dice, Index items) : owned(world().size()), needed(world().size()) {
    const Index step = std::array<Index, 3>{1, world().size(), Index{1} << 40}[dice.below(3)];
    const bool scattered = dice.coin();
    const int owners = 1 + dice.below(world().size());
    const auto id = [&](Index item) { return (item - 3) * step; };
    for (Index item = 0; item < items; ++item)
      owned[scattered ? dice.below(owners) : item * owners / items].push_back(id(item));
    for (auto& ids : owned) ids = scattered ? shuffled(dice, ids) : ids;
    for (auto& ids : needed) {
      const Index first = dice.between(0, items - 1);
      ids.resize(dice.below(4) == 0 ? 0 : dice.between(0, items));
      for (Index i = 0; i < std::ssize(ids); ++i)
        ids[i] = id(scattered ? dice.between(0, items - 1) : (first + i) % items);
    }
  }

  /// What `fill` puts at a rank's local index.
  [[nodiscard]] Index value(int rank, Index local, Index component) const {
    return local < std::ssize(owned[rank]) ? owners_value(owned[rank][local], component)
                                           : scramble(local, component, rank + 1);
  }
  static Index owners_value(Index id, Index component) { return scramble(id % 1'000'000'007, component, 0); }
};

class MapCheck {
 public:
  MapCheck(const Lists& lists, const IndexMap& map) : lists_(lists), map_(map) {}

  void fill(const AnyField& field) const {
    for (Index i = 0; i < map_.size() * field.components; ++i) {
      field.set({i / field.components}, i % field.components,
                lists_.value(rank_, i / field.components, i % field.components));
    }
  }

  [[nodiscard]] Index wrong(const AnyField& field, std::optional<Reduction> reduction) const {
    Index count = 0;
    for (Index component = 0; component < field.components; ++component) {
      const std::map<Index, Index> totals = by_id(field, component, reduction);
      for (Index local = 0; local < map_.size(); ++local) {
        const bool kept = reduction && local >= map_.owned_count();
        const Index expected = kept ? lists_.value(rank_, local, component) : totals.at(map_.ids()[local]);
        count += field.get({local}, component) == field.narrow(expected) ? 0 : 1;
      }
    }
    return count;
  }

 private:
  [[nodiscard]] std::map<Index, Index> by_id(const AnyField& field, Index component,
                                             std::optional<Reduction> reduction) const {
    std::map<Index, Index> totals;
    for (const auto& ids : lists_.owned) {
      for (const Index id : ids) totals[id] = field.narrow(Lists::owners_value(id, component));
    }
    for (int rank = 0; reduction && rank < world().size(); ++rank) {
      Index local = std::ssize(lists_.owned[rank]);
      for (const Index id : lists_.needed[rank]) {
        totals[id] = reduce(*reduction, totals[id], field.narrow(lists_.value(rank, local++, component)));
      }
    }
    return totals;
  }

  const Lists& lists_;
  IndexMap map_;
  int rank_ = world().rank();
};

template <class... Fields>
Index wrong_items(const MapCheck& check, const IndexMap& map, const HaloOptions& options,
                  const Twin<Fields>&... twins) {
  Halo halo(instance(), map, std::tuple(twins.field()...), options);
  Index wrong = 0;
  for (const std::optional<Reduction> reduction :
       {std::optional<Reduction>{}, {Reduction::sum}, {Reduction::min}, {Reduction::max}}) {
    ((check.fill(AnyField(twins.host(), 1)), twins.upload()), ...);
    reduction ? halo.accumulate(*reduction, twins.field()...) : halo.exchange(twins.field()...);
    wrong += ((twins.download(), check.wrong(AnyField(twins.host(), 1), reduction)) + ...);
  }
  return wrong;
}

TEST(IndexMap, GhostsAndOwnersAreRightForAnyLists) {
  for (int seed = 0; seed < 36; ++seed) {
    Dice dice(seed);
    const Lists lists(dice, dice.between(1, seed % 12 == 0 ? 9000 : 40));  // the long ones are packed by threads
    const IndexMap map(any_nodes(dice), lists.owned[world().rank()], lists.needed[world().rank()]);
    const HaloOptions options = any_options(dice);
    const MapCheck check(lists, map);
    const auto scalar = map.make_field<double>("scalar");
    if (seed % 3 == 1) {
      EXPECT_EQ(wrong_items(check, map, options, Twin(scalar)), 0) << "seed " << seed;
      continue;
    }
    const auto left = map.make_field<std::uint8_t, Kokkos::LayoutLeft>("left", 3);
    const auto right = map.make_field<int[3]>("right");  // NOLINT(modernize-avoid-c-arrays)
    const auto first =
        components_first(Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace>("first", 2, map.size()));
    const Kokkos::View<Index****, Kokkos::LayoutRight, Kokkos::HostSpace> whole("whole", map.size(), 3, 3, 2);
    const auto gaps = Kokkos::subview(whole, Kokkos::ALL, Kokkos::ALL, std::pair(0, 2), 1);
    EXPECT_EQ(wrong_items(check, map, options, Twin(left), Twin(scalar), Twin(right), Twin(first), Twin(gaps)), 0)
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace halocline::test
