#include "formats/outputs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/kernels/checksum.hpp>
#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/trace/format.hpp>

namespace halocline::drivers {
namespace {

namespace fs = std::filesystem;

/// The same for all names of a file, though it may not exist yet, and for all files of a trace.
fs::path identity_of(const fs::path& name) {
  std::error_code ignored;
  fs::path path = fs::absolute(name);
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  if (fs::path whole = fs::weakly_canonical(path, ignored); !whole.empty()) path = std::move(whole);
  const bool of_trace = path.filename().string().starts_with("rank-") && path.extension() == ".trace";
  return of_trace ? fs::path(trace_file(path.parent_path())) : path;
}

/// Also where the one would be a folder of the other.
bool collide(const fs::path& one, const fs::path& other) {
  if (std::error_code absent; fs::equivalent(one, other, absent)) return true;
  const fs::path a = identity_of(one);
  const fs::path b = identity_of(other);
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return in_a == a.end() || in_b == b.end();
}

bool is_of_its_kind(const Output& output) {
  std::error_code ignored;
  return !fs::is_regular_file(output.path, ignored) || fs::is_empty(output.path, ignored) ||
         output.kind.includes(output.path);
}

/// The file, or the outermost of its folders that is yet to be made.
fs::path first_to_create(const Output& output) {
  fs::path path = output.path;
  for (std::error_code ignored; output.makes_folder && path.has_parent_path() &&
                                fs::status(path.parent_path(), ignored).type() == fs::file_type::not_found;)
    path = path.parent_path();
  return path;
}

void add_bytes(std::string bytes, Checksum& checksum) {
  bytes.resize(divide_up(std::ssize(bytes), sizeof(double)) * sizeof(double));
  checksum.add(from_bytes<double>(bytes));
}

}  // namespace

FileKind json_kind(std::string name, std::string_view family) {
  return {std::move(name), [wanted = fmt::format(":\"halocline-{}/", family)](const fs::path& path) {
            std::string text;  // not parsed, so that a damaged file is still of its kind
            for (TextReader reader(path); text.size() < 1 << 24 && reader.append_to(text);) {
            }
            std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
            constexpr std::string_view key = "\"format\"";
            const std::size_t at = text.find(key);
            return at != std::string::npos && text.compare(at + key.size(), wanted.size(), wanted) == 0;
          }};
}

FileKind kind_beginning(std::string name, std::string start) {
  return {std::move(name),
          [start = std::move(start)](const fs::path& path) { return read_bytes(path, start.size()) == start; }};
}

std::string trace_file(const std::string& folder) {
  return folder.empty() ? "" : (fs::path(folder) / trace::file_name(0)).string();
}

Output trace_output(const std::string& folder) {
  return {.path = trace_file(folder), .kind = kind_beginning("a trace", "halocline-trace/"), .makes_folder = true};
}

Output npy_output(const std::string& path) {
  const auto holds_floats = [](const fs::path& file) {
    try {
      return parse_npy_header(read_bytes(file, 1 << 16), "").fields.empty();
    } catch (const InputError&) {
      return false;
    }
  };
  return {path, {"a .npy array of floats", holds_floats}};
}

Files Files::with(const Files& more) const {
  Files all = *this;
  all.inputs.insert(all.inputs.end(), more.inputs.begin(), more.inputs.end());
  all.outputs.insert(all.outputs.end(), more.outputs.begin(), more.outputs.end());
  return all;
}

void check_outputs(const Files& files) {
  for (auto output = files.outputs.begin(); output != files.outputs.end(); ++output) {
    const std::string& path = output->path;
    if (path.empty()) continue;
    const auto is_same = [&](const std::string& other) { return !other.empty() && collide(path, other); };
    const auto is_input = [&](const std::string& input) {
      std::error_code ignored;
      return is_same(input) && !fs::is_directory(input, ignored) && !fs::is_directory(path, ignored);
    };
    refuse_if(std::ranges::any_of(files.inputs, is_input) && !(output->in_place && is_of_its_kind(*output)),
              path + ": this would overwrite an input");
    const auto twin = std::ranges::find_if(files.outputs.begin(), output, is_same, &Output::path);
    refuse_if(twin != output, "{}: {} and {} would overwrite each other; name two files", path, twin->kind.name,
              output->kind.name);
    refuse_if(!is_of_its_kind(*output), "{}: this would overwrite a file that is not {}; remove it, or name another",
              path, output->kind.name);
    check_writable(first_to_create(*output));
  }
}

std::uint64_t hash_of(std::string bytes) {
  Checksum checksum;
  add_bytes(std::move(bytes), checksum);
  return checksum.bits;
}

std::string fingerprint_of(const std::filesystem::path& path) {
  constexpr std::int64_t piece_bytes = 1 << 20;
  constexpr std::int64_t most_pieces = 64;
  InputFile file(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  const std::int64_t stride = std::max(piece_bytes, divide_up(size - piece_bytes, most_pieces - 1));
  Checksum checksum;
  for (std::int64_t start = 0; start < size; start += stride) {
    file.seek(start);
    add_bytes(file.read(piece_bytes), checksum);
  }
  return fmt::format("{} bytes, {:016x}", size, checksum.bits);
}

}  // namespace halocline::drivers
