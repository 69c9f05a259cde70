#pragma once

// One array's bytes, in C order after a header, through MPI-IO. All of this is collective, and its errors are agreed.

#include <memory>

#include <halocline/base/files.hpp>

#include "pieces.hpp"

namespace halocline::detail {

struct FlatArray {
  Index offset = 0;
  int element_bytes = 0;
  std::vector<Index> shape;
};

void read_pieces(const Communicator& communicator, const std::filesystem::path& path, const FlatArray& array,
                 const Slab& own, const MovePiece& take);

/// A file that all ranks write under a temporary name. Unless it is committed, its target stays as it was.
class SharedPendingFile {
 public:
  /// It begins with `header`, and has room for so many `bytes` in all.
  SharedPendingFile(const Communicator& communicator, const std::filesystem::path& target, std::string_view header,
                    Index bytes);

  [[nodiscard]] const std::string& temporary() const { return temporary_; }
  void reserve(Index bytes) const;
  /// Calls `write`, and names the target in its failure.
  void fill(const std::function<void()>& write) const;
  void commit() const;

 private:
  Communicator communicator_;
  std::filesystem::path target_;
  std::unique_ptr<PendingFile> file_;  // on rank 0
  std::string temporary_;
};

SharedPendingFile write_pieces(const Communicator& communicator, const std::filesystem::path& path,
                               std::string_view header, const FlatArray& array, const Slab& own, const MovePiece& give);

}  // namespace halocline::detail
