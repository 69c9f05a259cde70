#include <algorithm>
#include <numeric>

#include <halocline/comm/index_lists.hpp>

#include "detail/directory.hpp"

namespace halocline {

IndexLists::IndexLists(Communicator communicator, std::span<const Index> owned, std::span<const Index> needed)
    : communicator_(std::move(communicator)) {
  Tables tables{.owned_count = std::ssize(owned), .neighbours = detail::find_neighbours(communicator_, owned, needed)};
  tables.ids.reserve(owned.size() + needed.size());
  for (const auto& list : {owned, needed}) tables.ids.insert(tables.ids.end(), list.begin(), list.end());
  tables.by_id.resize(tables.ids.size());
  std::iota(tables.by_id.begin(), tables.by_id.end(), Index{0});
  std::ranges::sort(tables.by_id, {}, [&](Index local) { return std::pair(tables.ids[local], local); });
  tables_ = std::make_shared<const Tables>(std::move(tables));
}

std::optional<Index> IndexLists::find(Index id) const {
  const auto id_of = [&](Index local) { return tables_->ids[local]; };
  const auto found = std::ranges::lower_bound(tables_->by_id, id, {}, id_of);
  return found != tables_->by_id.end() && id_of(*found) == id ? std::optional(*found) : std::nullopt;
}

}  // namespace halocline
