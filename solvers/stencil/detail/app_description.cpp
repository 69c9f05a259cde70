#include "app_description.hpp"

#include <fmt/ranges.h>

namespace halocline::stencil {

std::string describe_as_app(const Setting& setting, const Job& job, int depth, double core_seconds) {
  const Decomposition& decomposition = setting.decomposition;
  const Form& form = job.form;
  const HaloShape shape = halo_shape(form, depth);
  std::vector<Index> sizes;
  std::vector<bool> periodic;
  std::vector<Index> widths;
  // On average over a round, a block grows by half its ghosts, less one step's, on each side that has a neighbour.
  std::vector<std::string> spans;
  double cells = 1;
  for (int axis = 0; axis < form.dimensions; ++axis) {
    sizes.push_back(decomposition.domain().extent(axis));
    periodic.push_back(decomposition.periodic(axis));
    widths.push_back(shape.width[axis]);
    const Index growth = form.reach[axis] * (depth - 1);
    const auto blocks = static_cast<double>(decomposition.blocks()[axis]);
    spans.push_back(fmt::format(fmt::runtime(periodic.back() ? "(n{0} + {1})" : "(n{0} + {1} * (p{0} - 1) / p{0})"),
                                "xyz"[axis], growth));
    cells *=
        (static_cast<double>(sizes.back()) + static_cast<double>(growth) * (periodic.back() ? blocks : blocks - 1)) /
        blocks;
  }
  const double bytes_per_cell =
      total_memory_bytes(job, Decomposition(sizes, 1), depth) / static_cast<double>(decomposition.domain().cells());
  const bool overlaps = job.order == HaloOrder::together;
  return fmt::format(R"toml(format = "halocline-app/1"
steps = {}
threaded = {}
transport = "{}"

[grid]
size = [{}]
periodic = [{}]
node_aware = true
bytes_per_cell = {}

[[phase]]
name = "an exchange, and the {} step(s) that it allows"
repeat = {}
halo_width = [{}]
fields = {}
field_bytes = {}
corners = {}
exchange = "{}"
overlap = {}
polls = {}
seconds = "{:.4g} * {}"
)toml",
                     job.steps, !job.on_device, name_of(job.transport), fmt::join(sizes, ", "),
                     fmt::join(periodic, ", "), bytes_per_cell, depth, 1.0 / depth, fmt::join(widths, ", "),
                     std::max<Index>(travelling_bytes(form, depth) / form.scalar_bytes, 1), form.scalar_bytes,
                     shape.corners, overlaps ? "together" : "shifts", overlaps, overlaps, core_seconds * depth / cells,
                     fmt::join(spans, " * "));
}

}  // namespace halocline::stencil
