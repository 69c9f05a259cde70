#include <halocline/kernels/likelihood/sampling.hpp>

#include "detail/blocks.hpp"

namespace halocline::likelihood {

template <class Space>
std::vector<ExactSum> histogram(const Space& space, const Events& events, int observable, Range range, int bins) {
  const std::size_t size = 2 * static_cast<std::size_t>(bins);
  std::vector weights(space.concurrency(), std::vector<ExactSum>(events.weighted ? size : 0));
  std::vector counts(space.concurrency(), std::vector<Index>(bins + 16));  // far cheaper; a cache line apart
  const double bins_per_unit = bins / (range.high - range.low);
  for_each_tile("halocline::likelihood::histogram", space, events.count, [&](int worker, Index tile) {
    const Row& x = events.tiles(tile, observable);
    std::array<int, tile_events> places;
    for (int i = 0; i < tile_events; ++i)
      places[i] = std::min(static_cast<int>((x[i] - range.low) * bins_per_unit), bins - 1);
    const std::span filled = std::span(places).first(events.filled(tile));
    if (!events.weighted) {
      for (const int bin : filled) ++counts[worker][bin];
      return;
    }
    for (const double* weight = events.tiles(tile, events.observables).data(); const std::size_t bin : filled) {
      weights[worker][2 * bin] += *weight;
      weights[worker][2 * bin + 1] += *weight * *weight;
      ++weight;
    }
  });
  std::vector<ExactSum> sums(size);
  for (std::size_t worker = 0; worker < counts.size(); ++worker) {
    for (std::size_t i = 0; i < size; ++i)
      events.weighted ? sums[i] += weights[worker][i] : sums[i] += static_cast<double>(counts[worker][i / 2]);
  }
  return sums;
}

#define HALOCLINE_INSTANTIATE(Space) \
  template std::vector<ExactSum> histogram(const Space&, const Events&, int, Range, int);
HALOCLINE_FOR_EACH_SPACE_AND_THREAD(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::likelihood
