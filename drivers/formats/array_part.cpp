#include "formats/array_part.hpp"

namespace halocline::drivers {

ArrayShare share_of(const ArrayPart& part, const std::vector<Index>& shape, const std::string& name) {
  AnyArray held = std::visit([]<class T>(T* data) { return AnyArray{data, ScalarType::of<T>()}; }, part.data);
  held.rank = static_cast<int>(shape.size());
  for (int axis = 0; axis < held.rank; ++axis) held.stride_bytes[axis] = part.strides[axis] * held.type.bytes;
  const Box local = relative_to(part.box, part.origin);
  const Point counts = local.empty() ? Point{} : local.extents();
  return {name, shape, std::vector(part.box.lo.begin(), part.box.lo.begin() + held.rank),
          held.part(std::span(local.lo).first(held.rank), std::span(counts).first(held.rank)),
          ScalarType::of<double>()};
}

void read_npy(const Communicator& world, const std::string& path, const NpyHeader& header, const ArrayPart& part) {
  const FlatLayout layout{header.data_offset,
                          {static_cast<ScalarType::Kind>(header.scalar.kind), header.scalar.bytes},
                          header.scalar.big_endian,
                          header.fortran_order ? AxisOrder::fortran : AxisOrder::c};
  read_flat(world, path, layout, share_of(part, header.shape));
}

void write_npy(const Communicator& world, const std::string& path, const std::vector<Index>& shape,
               const ArrayPart& part) {
  write_flat(world, path, format_npy_header(shape), share_of(part, shape));
}

}  // namespace halocline::drivers
