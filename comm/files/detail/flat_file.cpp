#include "flat_file.hpp"

#include <exception>

#include <fmt/format.h>

#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {
namespace {

/// Opens the file and calls move(file, region, piece, buffer) for each piece.
template <class Move>
void move_through_file(const Communicator& communicator, const std::string& path, mpi::File::Access access,
                       const FlatArray& array, const Slab& own, const Move& move) {
  std::unique_ptr<mpi::File> file;
  communicator.agree([&] { file = std::make_unique<mpi::File>(communicator.state().all, path, access); });
  std::exception_ptr failure;  // on all ranks or none, so the file can still be closed together
  try {
    move_pieces(communicator, own, array.element_bytes, [&](const Slab& piece, mpi::Bytes bytes) {
      move(*file, {array.offset, array.element_bytes, array.shape, piece.start, piece.counts}, piece, bytes);
    });
  } catch (const Error&) {
    failure = std::current_exception();
  }
  communicator.agree([&] { file->close(); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void read_pieces(const Communicator& communicator, const std::filesystem::path& path, const FlatArray& array,
                 const Slab& own, const MovePiece& take) {
  check_visible(communicator, path, path);
  try {
    move_through_file(communicator, std::filesystem::absolute(path), mpi::File::Access::read, array, own,
                      [&](mpi::File& file, const mpi::FileRegion& region, const Slab& piece, mpi::Bytes bytes) {
                        file.read(region, bytes);
                        if (!bytes.empty()) take(piece, bytes);
                      });
  } catch (const AgreedError& error) {
    throw AgreedError(fmt::format("{}: cannot read: {}", path.string(), error.what()));
  }
}

SharedPendingFile::SharedPendingFile(const Communicator& communicator, const std::filesystem::path& target,
                                     std::string_view header, Index bytes)
    : communicator_(communicator), target_(target) {
  temporary_ = communicator.on_root([&] {
    file_ = std::make_unique<PendingFile>(target);
    file_->write(header);
    file_->reserve(bytes);
    return std::filesystem::absolute(file_->temporary()).string();
  });
  check_visible(communicator, temporary_, target);
}

void SharedPendingFile::reserve(Index bytes) const {
  communicator_.agree([&] {
    if (file_) file_->reserve(bytes);
  });
}

void SharedPendingFile::fill(const std::function<void()>& write) const {
  try {
    write();
  } catch (const AgreedError& error) {
    throw AgreedError(fmt::format("{}: cannot write: {}", target_.string(), error.what()));
  }
}

void SharedPendingFile::commit() const {
  communicator_.agree([&] {
    if (file_) file_->commit();
  });
}

SharedPendingFile write_pieces(const Communicator& communicator, const std::filesystem::path& path,
                               std::string_view header, const FlatArray& array, const Slab& own,
                               const MovePiece& give) {
  SharedPendingFile pending(communicator, path, header,
                            array.offset + Slab{.counts = array.shape}.elements() * array.element_bytes);
  pending.fill([&] {
    move_through_file(communicator, pending.temporary(), mpi::File::Access::write, array, own,
                      [&](mpi::File& file, const mpi::FileRegion& region, const Slab& piece, mpi::Bytes bytes) {
                        communicator.agree([&] {
                          if (!bytes.empty()) give(piece, bytes);
                        });
                        file.write(region, bytes);
                      });
  });
  return pending;
}

}  // namespace halocline::detail
