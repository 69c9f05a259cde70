#include "index_tables.hpp"

#include <algorithm>
#include <numeric>

#include "directory.hpp"

namespace halocline::detail {

IndexTables::IndexTables(const Communicator& communicator, std::span<const Index> owned, std::span<const Index> needed)
    : owned_count(std::ssize(owned)), neighbours(find_neighbours(communicator, owned, needed)) {
  ids.reserve(owned.size() + needed.size());
  for (const auto& list : {owned, needed}) ids.insert(ids.end(), list.begin(), list.end());
  by_id.resize(ids.size());
  std::iota(by_id.begin(), by_id.end(), Index{0});
  std::ranges::sort(by_id, {}, [&](Index local) { return std::pair(ids[local], local); });
}

std::optional<Index> IndexTables::find(Index id) const {
  const auto id_of = [&](Index local) { return ids[local]; };
  const auto found = std::ranges::lower_bound(by_id, id, {}, id_of);
  return found != by_id.end() && id_of(*found) == id ? std::optional(*found) : std::nullopt;
}

}  // namespace halocline::detail
