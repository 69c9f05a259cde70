#include <halocline/comm/array_file.hpp>

#include "detail/flat_file.hpp"

namespace halocline {
namespace {

std::vector<Index> list_of(const Point& point) { return {point.begin(), point.end()}; }

detail::FlatArray flat_array(const StoredArray& array) {
  return {array.header_bytes, array.element_bytes, list_of(array.extents)};
}

detail::Slab as_slab(const Box& box) { return {list_of(box.lo), list_of(box.extents())}; }

template <class Move>
detail::MovePiece by_boxes(const Move& move) {
  return [&](const detail::Slab& piece, std::span<std::byte> bytes) {
    const auto& [lo, counts] = piece;
    move(Box{{lo[0], lo[1], lo[2]}, {lo[0] + counts[0], lo[1] + counts[1], lo[2] + counts[2]}}, bytes);
  };
}

}  // namespace

void read_array(const Communicator& communicator, const std::filesystem::path& path, const StoredArray& array,
                const Box& box, const std::function<void(const Box&, std::span<const std::byte>)>& take) {
  detail::read_pieces(communicator, path, flat_array(array), as_slab(box), by_boxes(take));
}

void write_array(const Communicator& communicator, const std::filesystem::path& path, std::string_view header,
                 const StoredArray& array, const Box& box,
                 const std::function<void(const Box&, std::span<std::byte>)>& give) {
  detail::write_pieces(communicator, path, header, flat_array(array), as_slab(box), by_boxes(give)).commit();
}

void check_array_writable(const Communicator& communicator, const std::filesystem::path& path) {
  detail::write_pieces(communicator, path, "", flat_array({.element_bytes = 1}), as_slab({}), {});
}

}  // namespace halocline
