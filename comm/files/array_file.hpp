#pragma once

// Collective I/O for a file that holds one array, in C order, after a header. No rank holds more than its own cells,
// and those only a few megabytes at a time.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline {

struct StoredArray {
  Index header_bytes = 0;
  int element_bytes = 0;
  Point extents{1, 1, 1};
};

/// Hands each rank the cells of its `box`, piece by piece and each piece in C order. Errors are agreed.
void read_array(const Communicator& communicator, const std::filesystem::path& path, const StoredArray& array,
                const Box& box, const std::function<void(const Box& piece, std::span<const std::byte>)>& take);

/// The reverse; the ranks' boxes cover the array once. The file appears whole or not at all. Errors are agreed.
void write_array(const Communicator& communicator, const std::filesystem::path& path, std::string_view header,
                 const StoredArray& array, const Box& box,
                 const std::function<void(const Box& piece, std::span<std::byte>)>& give);

/// Collective. Throws now what `write_array` would throw later, if the ranks cannot open a file there together.
void check_array_writable(const Communicator& communicator, const std::filesystem::path& path);

}  // namespace halocline
