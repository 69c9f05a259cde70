#include "setting.hpp"

#include <bit>
#include <climits>

#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>

namespace halocline::stencil {

Setting::Setting(Communicator communicator, Decomposition blocks, const HaloShape& ghosts, StencilOptions chosen)
    : world(std::move(communicator)), decomposition(std::move(blocks)), shape(ghosts), options(std::move(chosen)) {
  for (int axis = 0; axis < decomposition.dimensions(); ++axis)
    refuse_if(shape.staggered[axis], "a stencil needs a grid of cells, and this one is staggered along axis {}", axis);
  constexpr int most_depth = 1024;
  const int depth = options.depth.value_or(1);
  refuse_if(depth < 1 || depth > most_depth, "a stencil's depth must be from 1 to {}, not {}", most_depth, depth);
  refuse_if(options.pass_steps.value_or(1) < 1, "a stencil's pass_steps must be at least 1, not {}",
            options.pass_steps.value_or(1));
  refuse_if(!(options.tile_bytes.value_or(1) > 0), "a stencil's tile_bytes must be above 0, not {}",
            options.tile_bytes.value_or(1));
}

void Setting::check_reads(const Form& form, std::span<const Read> reads, bool takes_cell) const {
  for (const auto& [field, offset] : reads) {
    const auto where = [&, number = field, &at = offset] {
      return fmt::format("field {} at offset ({})", number, fmt::join(at.begin(), at.begin() + form.dimensions, ", "));
    };
    if (form.fields[field].role == Role::previous && offset != Point{}) {
      reject(
          "the update reads {}, but that is an earlier time level, which it can read only at its own cell; return "
          "both levels as coupled fields instead",
          where());
    }
    for (int axis = 0; axis < form.dimensions; ++axis) {
      const Index width = offset[axis] < 0 ? shape.below(axis) : shape.above(axis);
      if (std::abs(offset[axis]) > width)
        reject("the update reads {}, but the grid's halo_width along axis {} is {}", where(), axis, width);
    }
  }
  refuse_if(takes_cell && std::ranges::max(decomposition.domain().hi) > INT_MAX,
            "an update that takes the cell gets its indices as int, and this grid is longer than that can count");
}

Site Setting::site_of(const char* what, Index number, std::span<const Index> cell, int result) const {
  Site site{{}, result};
  std::ranges::copy(cell, site.cell.begin());
  const Point extents = decomposition.domain().hi;
  refuse_if(!holds(decomposition.domain(), site.cell), "{} {} is at ({}), outside the grid of {} cells", what, number,
            fmt::join(cell, ", "), fmt::join(extents.begin(), extents.begin() + std::ssize(cell), " x "));
  return site;
}

void Setting::add_receiver(const Site& site) {
  refuse_if(sampled_steps > 0, "take a stencil's samples before you add receivers");
  receivers.push_back(site);
  ++revision;
}

std::vector<double> Setting::take_samples() {
  // Each has one owner, so a sum of their bits gathers them.
  std::vector<std::uint64_t> bits(sampled_steps * receivers.size());
  const Box block = decomposition.block_of(world.rank());
  auto own = samples.begin();
  for (std::size_t i = 0; i < bits.size(); ++i) {
    if (holds(block, receivers[i % receivers.size()].cell)) bits[i] = std::bit_cast<std::uint64_t>(*own++);
  }
  world.add_up(bits);
  samples.clear();
  sampled_steps = 0;
  std::vector<double> all(bits.size());
  std::ranges::transform(bits, all.begin(), [](std::uint64_t value) { return std::bit_cast<double>(value); });
  return all;
}

}  // namespace halocline::stencil
