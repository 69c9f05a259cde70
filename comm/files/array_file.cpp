#include <exception>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/comm/array_file.hpp>

#include "runtime/detail/communicator_state.hpp"

namespace halocline {
namespace {

namespace mpi = detail::mpi;

constexpr Index max_piece_bytes = 4 << 20;

/// How many pieces to cut along each axis, the slowest first, to keep each within the limit.
Point piece_counts(const Box& box, int element_bytes) {
  Point counts{1, 1, 1};
  Index room = max_piece_bytes / element_bytes;
  for (int axis = max_dimensions - 1; axis >= 0 && !box.empty(); --axis) {
    counts[axis] = divide_up(box.extent(axis), room);
    room = counts[axis] > 1 ? 1 : room / box.extent(axis);
  }
  return counts;
}

/// Opens the file and calls move(file, region, buffer) for each piece. A rank that has run out joins with empty ones.
template <class Move>
void move_pieces(const Communicator& communicator, const std::string& path, mpi::File::Access access,
                 const StoredArray& array, const Box& box, const Move& move) {
  const Point counts = piece_counts(box, array.element_bytes);
  const Index own_pieces = Box{.hi = counts}.cells();
  const Index pieces = communicator.all_reduce(own_pieces, Reduction::max);
  std::vector<std::byte> buffer(std::min(box.cells() * array.element_bytes, max_piece_bytes));

  std::unique_ptr<mpi::File> file;
  communicator.agree([&] { file = std::make_unique<mpi::File>(communicator.state().all, path, access); });
  std::exception_ptr failure;  // on all ranks or none, so the file can still be closed together
  try {
    for (Index index = 0; index < pieces; ++index) {
      const Box piece = index < own_pieces ? piece_of(box, counts, unravel(index, counts)) : Box{};
      const mpi::FileRegion region{array.header_bytes, array.element_bytes, array.extents, piece};
      communicator.agree([&] { move(*file, region, std::span(buffer).first(piece.cells() * array.element_bytes)); });
    }
  } catch (const Error&) {
    failure = std::current_exception();
  }
  communicator.agree([&] { file->close(); });
  if (failure) std::rethrow_exception(failure);
}

/// Some MPI libraries do not report a failed open or write to all ranks, so the usual causes are ruled out first.
void check_visible(const Communicator& communicator, const std::filesystem::path& path,
                   const std::filesystem::path& name) {
  communicator.agree([&] {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
    reject("{}: rank {} cannot see this file; all nodes must share its file system", name.string(),
           communicator.rank());
  });
}

using Give = std::function<void(const Box&, std::span<std::byte>)>;

/// Writes the array under a temporary name. Rank 0 gets the file, to commit or to drop.
std::unique_ptr<PendingFile> write_pending(const Communicator& communicator, const std::filesystem::path& path,
                                           std::string_view header, const StoredArray& array, const Box& box,
                                           const Give& give) {
  std::unique_ptr<PendingFile> pending;
  const std::string temporary = communicator.on_root([&] {
    pending = std::make_unique<PendingFile>(path);
    pending->write(header);
    pending->reserve(array.header_bytes + Box{.hi = array.extents}.cells() * array.element_bytes);
    return std::filesystem::absolute(pending->temporary()).string();
  });
  check_visible(communicator, temporary, path);
  try {
    move_pieces(communicator, temporary, mpi::File::Access::write, array, box,
                [&](mpi::File& file, const mpi::FileRegion& region, mpi::Bytes bytes) {
                  communicator.agree([&] {
                    if (!bytes.empty()) give(region.box, bytes);
                  });
                  file.write(region, bytes);
                });
  } catch (const AgreedError& error) {
    throw AgreedError(fmt::format("{}: cannot write: {}", path.string(), error.what()));
  }
  return pending;
}

}  // namespace

void read_array(const Communicator& communicator, const std::filesystem::path& path, const StoredArray& array,
                const Box& box, const std::function<void(const Box&, std::span<const std::byte>)>& take) {
  check_visible(communicator, path, path);
  try {
    move_pieces(communicator, std::filesystem::absolute(path), mpi::File::Access::read, array, box,
                [&](mpi::File& file, const mpi::FileRegion& region, mpi::Bytes bytes) {
                  file.read(region, bytes);
                  if (!bytes.empty()) take(region.box, bytes);
                });
  } catch (const AgreedError& error) {
    throw AgreedError(fmt::format("{}: cannot read: {}", path.string(), error.what()));
  }
}

void write_array(const Communicator& communicator, const std::filesystem::path& path, std::string_view header,
                 const StoredArray& array, const Box& box, const Give& give) {
  const auto pending = write_pending(communicator, path, header, array, box, give);
  communicator.agree([&] {
    if (pending) pending->commit();
  });
}

void check_array_writable(const Communicator& communicator, const std::filesystem::path& path) {
  write_pending(communicator, path, "", {.element_bytes = 1}, {}, {});
}

}  // namespace halocline
