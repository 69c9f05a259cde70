#include "xdmf.hpp"

#include <algorithm>
#include <map>

#include <halocline/base/text.hpp>

#include "files/detail/pieces.hpp"

namespace halocline::detail {
namespace {

std::string as_xml(std::string_view text) {
  std::string xml;
  for (const char next : text) {
    const bool plain = std::string_view("<>&\"").find(next) == std::string_view::npos;
    xml += plain ? std::string(1, next) : fmt::format("&#{};", static_cast<int>(next));
  }
  return xml;
}

/// Each value fills a cell of a regular mesh. So a staggered field's mesh is shifted by half a cell.
struct Mesh {
  // The slowest axis first, and before them as many of one cell as make three. ParaView's readers do not all take a
  // flat mesh.
  Point points{2, 2, 2};
  std::array<double, max_dimensions> origin{};
  std::array<double, max_dimensions> spacing{1, 1, 1};
  std::string name = "cells";
  std::string attributes{};
};

Mesh mesh_of(const PlacedArray& field, int dimensions, const Stamp& stamp, AxisOrder order) {
  Mesh mesh;
  std::string shifted;
  for (int axis = 0; axis < dimensions; ++axis) {
    const int place = order == AxisOrder::c ? max_dimensions - dimensions + axis : max_dimensions - 1 - axis;
    mesh.points[place] = field.share.shape[field.first_cell_axis + axis] + 1;
    mesh.spacing[place] = stamp.spacing[axis];
    mesh.origin[place] = stamp.origin[axis] - (field.staggered[axis] ? stamp.spacing[axis] / 2 : 0);
    if (field.staggered[axis]) shifted += "zyx"[place];
  }
  std::ranges::sort(shifted);
  if (!shifted.empty()) mesh.name = "staggered in " + shifted;
  return mesh;
}

std::string attribute(const std::string& name, std::string_view kind, const std::string& data) {
  return fmt::format(
      "        <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Cell\">\n          {}\n        </Attribute>\n",
      as_xml(name), kind, data);
}

std::string number_type(ScalarType type) {
  const std::string_view name = type.kind == ScalarType::Kind::real ? "Float" : type.bytes == 1 ? "Char" : "Int";
  return fmt::format(R"(NumberType="{}{}" Precision="{}")", type.kind == ScalarType::Kind::natural ? "U" : "", name,
                     type.bytes);
}

/// Components that lie together in the file are one attribute. Any others are each a scalar, with its number.
std::string attributes_of(const std::string& file_name, const PlacedArray& field, int dimensions, AxisOrder order) {
  const ArrayShare share = in_file_order(field.share, order);
  const std::vector<Index>& shape = share.shape;
  const int axes = share.own.rank;
  const int first = order == AxisOrder::c ? field.first_cell_axis : axes - dimensions - field.first_cell_axis;
  Point cells{1, 1, 1};
  std::copy_n(shape.begin() + first, dimensions, cells.end() - dimensions);
  const Index components = Slab{.counts = shape}.elements() / Box{.hi = cells}.cells();
  const std::string number = number_type(share.stored_as.value_or(share.own.type));
  const auto dataset = [&](const std::string& extents) {
    return fmt::format(R"(<DataItem Format="HDF" {} Dimensions="{}">{}:/{}</DataItem>)", number, extents,
                       as_xml(file_name), as_xml(share.name));
  };
  if (components == 1) return attribute(share.name, "Scalar", dataset(joined(cells, " ")));
  if (first == 0) {
    return attribute(share.name, components == 3 ? "Vector" : "Matrix",
                     dataset(fmt::format("{} {}", joined(cells, " "), components)));
  }

  Slab slab{std::vector<Index>(axes), shape};
  std::fill_n(slab.counts.begin(), first, 1);
  std::string all;
  for (Index component = 0; component < components; ++component) {
    for (Index axis = first - 1, rest = component; axis >= 0; rest /= shape[axis--])
      slab.start[axis] = rest % shape[axis];
    all += attribute(
        fmt::format("{}_{}", share.name, component + (order == AxisOrder::fortran ? 1 : 0)), "Scalar",
        fmt::format(
            R"(<DataItem ItemType="HyperSlab" {} Dimensions="{}">)"
            R"(<DataItem Format="XML" NumberType="Int" Precision="8" Dimensions="3 {}">{} {} {}</DataItem>{}</DataItem>)",
            number, joined(cells, " "), axes, joined(slab.start, " "), joined(std::vector(axes, 1), " "),
            joined(slab.counts, " "), dataset(joined(shape, " "))));
  }
  return all;
}

}  // namespace

std::string format_xdmf(const std::string& file_name, int dimensions, std::span<const PlacedArray> fields,
                        const Stamp& stamp, AxisOrder order) {
  std::map<std::string, Mesh> meshes;
  for (const PlacedArray& field : fields) {
    const ScalarType::Kind kind = field.share.own.type.kind;
    const bool empty = Slab{.counts = field.share.shape}.elements() == 0;
    if (kind == ScalarType::Kind::complex || kind == ScalarType::Kind::logical || empty) continue;
    const Mesh mesh = mesh_of(field, dimensions, stamp, order);
    meshes.try_emplace(mesh.name, mesh).first->second.attributes += attributes_of(file_name, field, dimensions, order);
  }
  std::string grids;
  for (const auto& [name, mesh] : meshes) {
    grids += fmt::format(R"(      <Grid Name="{}" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
{}      </Grid>
)",
                         name, stamp.time, joined(mesh.points, " "), joined(mesh.origin, " "),
                         joined(mesh.spacing, " "), mesh.attributes);
  }
  return fmt::format("{}<Xdmf Version=\"2.0\">\n  <Domain>\n{}  </Domain>\n</Xdmf>\n", xdmf_start, grids);
}

}  // namespace halocline::detail
