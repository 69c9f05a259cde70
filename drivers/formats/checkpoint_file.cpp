#include "formats/checkpoint_file.hpp"

#include <bit>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/base/json_input.hpp>
#include <halocline/base/quantities.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/kernels/checksum.hpp>

namespace halocline::drivers {
namespace {

constexpr std::string_view checkpoint_format = "halocline-checkpoint/1";
constexpr std::string_view checkpoint_start = R"({"format":"halocline-checkpoint/)";
constexpr std::size_t max_line_bytes = 1 << 16;
constexpr Index max_stored_numbers = Index{1} << 50;

/// Leaves the history's numbers to be read, and gives their count.
std::pair<StoredCheckpoint, Index> parse_first_line(std::string_view start, const std::string& path) {
  refuse_if(!start.starts_with(checkpoint_start), path + ": this is not a checkpoint; name another file");
  const std::size_t end = start.find('\n');
  refuse_if(end == std::string_view::npos, path + ": it is cut short");
  const JsonFile file(start.substr(0, end), path);
  const JsonValue root(file);
  root.check_format(checkpoint_format);

  StoredCheckpoint stored{{.job = Json::object(), .done = root.at("done").whole(1, max_stored_numbers)}};
  for (const std::string& key : root.at("job").keys()) stored.job[key] = root.at("job").at(key).raw();
  for (const JsonValue& extent : root.at("shape").items()) stored.shape.push_back(extent.whole(1, max_stored_numbers));
  const Index history = root.at("history").whole(0, max_stored_numbers);
  stored.array = {.shape = stored.shape,
                  .scalar = {.big_endian = root.at("big_endian").flag()},
                  .data_offset = static_cast<Index>(end + 1 + history * sizeof(double))};
  stored.checksum = root.at("checksum").text();
  return {stored, history};
}

/// Collective, and the same in any layout.
std::string checksum_of(const Communicator& world, const Checkpoint& checkpoint, const ArrayPart& part) {
  Point extents{1, 1, 1};
  std::ranges::copy(checkpoint.shape, extents.begin());
  std::uint64_t sum = 0;
  part.for_each([&](const Point& cell, double value) {
    sum += scramble(std::bit_cast<std::uint64_t>(value) ^ scramble(ravel(cell, extents)));
  });
  Checksum all{scramble(world.all_reduce(sum, Reduction::sum) ^ checkpoint.done)};
  all.add(checkpoint.history);
  return format_checksum(all.bits);
}

}  // namespace

std::string read_checkpoint_head(const std::string& path) {
  refuse_if(!std::filesystem::is_regular_file(path), path + ": a checkpoint must be a regular file");
  const NpyHeader array = parse_first_line(read_bytes(path, max_line_bytes), path).first.array;
  const double needed = static_cast<double>(array.data_offset) + array.data_bytes();
  const auto present = static_cast<double>(std::filesystem::file_size(path));
  refuse_if(present != needed, "{}: it is {}: it has {:.0f} bytes, and should have {:.0f}", path,
            present < needed ? "cut short" : "damaged", present, needed);
  return read_bytes(path, array.data_offset);
}

StoredCheckpoint parse_checkpoint_head(const std::string& head, const std::string& path) {
  auto [stored, history] = parse_first_line(head, path);
  refuse_if(std::ssize(head) != stored.array.data_offset, path + ": it is cut short");
  for (const std::byte* next = std::as_bytes(std::span(head)).last(history * sizeof(double)).data(); history > 0;
       --history, next += sizeof(double))
    stored.history.push_back(stored.array.scalar.load(next));
  return stored;
}

void read_checkpoint_array(const Communicator& world, const std::string& path, const StoredCheckpoint& stored,
                           const ArrayPart& part) {
  read_npy(world, path, stored.array, part);
  refuse_if(checksum_of(world, stored, part) != stored.checksum,
            path + ": it is damaged: its numbers do not give its checksum; remove it to start again");
}

void write_checkpoint(const Communicator& world, const std::string& path, const Checkpoint& checkpoint,
                      const ArrayPart& part) {
  std::string head = to_text({{"format", checkpoint_format},
                              {"job", checkpoint.job},
                              {"done", checkpoint.done},
                              {"shape", checkpoint.shape},
                              {"history", checkpoint.history.size()},
                              {"big_endian", std::endian::native == std::endian::big},
                              {"checksum", checksum_of(world, checkpoint, part)}});
  head.append(63 - head.size() % 64, ' ').push_back('\n');  // the numbers start on 64 bytes
  write_flat(world, path, head + bytes_of(std::span(checkpoint.history)), share_of(part, checkpoint.shape));
}

}  // namespace halocline::drivers
