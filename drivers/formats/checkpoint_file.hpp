#pragma once

// The format halocline-checkpoint/1, which docs/formats.md describes.

#include <string>
#include <vector>

#include <halocline/base/json_output.hpp>

#include "formats/array_part.hpp"

namespace halocline::drivers {

/// All of a checkpoint but its array, which the ranks hold in parts.
struct Checkpoint {
  Json job;  ///< Whatever decides the result.
  Index done = 0;
  std::vector<Index> shape;
  std::vector<double> history{};
};

struct StoredCheckpoint : Checkpoint {
  NpyHeader array;
  std::string checksum;
};

/// The bytes before the array. Throws InputError, also if the file is not as long as they say.
std::string read_checkpoint_head(const std::string& path);
StoredCheckpoint parse_checkpoint_head(const std::string& head, const std::string& path);

/// Collective. Throws InputError if the file is damaged.
void read_checkpoint_array(const Communicator& world, const std::string& path, const StoredCheckpoint& stored,
                           const ArrayPart& part);
/// Collective.
void write_checkpoint(const Communicator& world, const std::string& path, const Checkpoint& checkpoint,
                      const ArrayPart& part);

}  // namespace halocline::drivers
