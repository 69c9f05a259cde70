#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/kernels/checksum.hpp>
#include <halocline/mpi_models/box.hpp>

#include "formats/outputs.hpp"

namespace halocline::drivers {

std::string fingerprint_of(const std::filesystem::path& path) {
  constexpr std::int64_t piece_bytes = 1 << 20;
  constexpr std::int64_t most_pieces = 64;
  InputFile file(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  const std::int64_t stride = std::max(piece_bytes, divide_up(size - piece_bytes, most_pieces - 1));
  Checksum checksum;
  for (std::int64_t start = 0; start < size; start += stride) {
    file.seek(start);
    std::string piece = file.read(piece_bytes);
    piece.resize(divide_up(std::ssize(piece), sizeof(double)) * sizeof(double));
    checksum.add(from_bytes<double>(piece));
  }
  return fmt::format("{} bytes, {:016x}", size, checksum.bits);
}

}  // namespace halocline::drivers
