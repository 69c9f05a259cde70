#include <bit>
#include <filesystem>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/text.hpp>

#include "formats/npy.hpp"

namespace halocline::drivers {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 17;
constexpr bool native_big_endian = std::endian::native == std::endian::big;

/// The header is a Python dictionary with three keys.
class Dictionary {
 public:
  Dictionary(std::string_view text, const std::string& file_name) : text_(text), file_name_(file_name) {}

  [[noreturn]] void refuse(std::string_view key) const {
    throw InputError(fmt::format("{}: its .npy header has no readable '{}'", file_name_, key));
  }

  /// The text after the key's colon.
  [[nodiscard]] std::string_view after(std::string_view key) const {
    // A field may be named like a key, but no colon follows that name.
    for (auto at = text_.find(key); at != std::string_view::npos; at = text_.find(key, at + 1)) {
      const std::string_view rest = trim(text_.substr(std::min(at + key.size() + 1, text_.size())));
      if (rest.starts_with(':')) return trim(rest.substr(1));
    }
    refuse(key);
  }

 private:
  std::string_view text_;
  const std::string& file_name_;
};

/// From a name such as <f8. Types that are not numbers are known only by their size.
std::optional<NpyScalar> parse_scalar(std::string_view name) {
  if (name.size() < 3 || std::string_view("<>=|").find(name[0]) == std::string_view::npos) return std::nullopt;
  const Index size = parse_integer(name.substr(2, name.find('[') - 2)).value_or(0);
  if (size < 1 || size > 1 << 16) return std::nullopt;
  return NpyScalar{.kind = name[1],
                   .bytes = static_cast<int>(name[1] == 'U' ? 4 * size : size),
                   .big_endian = name[0] == '>' || (name[0] == '=' && native_big_endian)};
}

/// Takes the quoted text at the start off it.
std::optional<std::string_view> take_quoted(std::string_view& text) {
  text = trim(text);
  if (!text.starts_with('\'') && !text.starts_with('"')) return std::nullopt;
  const std::size_t close = text.find(text[0], 1);
  if (close == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(close + 1)).substr(1, close - 1);
}

bool take(std::string_view& text, char mark) {
  text = trim(text);
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

/// The product of a shape such as (3, 2), after its bracket; nothing if it is none.
std::optional<double> take_element_count(std::string_view& text) {
  const std::size_t close = text.find(')');
  if (close == std::string_view::npos) return std::nullopt;
  double count = 1;
  for (const std::string_view piece : split_at(std::exchange(text, text.substr(close + 1)).substr(0, close), ',')) {
    if (trim(piece).empty()) continue;
    const Index extent = parse_integer(trim(piece)).value_or(-1);
    if (extent < 0) return std::nullopt;
    count *= static_cast<double>(extent);
  }
  return count;
}

/// Takes a list such as [('x', '<f8'), ('p', '<f4', (3,))] off the text, after its bracket, and returns a record's
/// size. A field that is an array or a record itself is known only by its size.
int take_fields(std::string_view& text, const std::string& file_name, std::vector<NpyField>& fields, int depth = 0) {
  constexpr int max_record_bytes = 1 << 30;
  constexpr int max_depth = 32;
  int bytes = 0;
  while (take(text, '(')) {
    const auto name = take_quoted(text);
    std::optional<NpyScalar> scalar;
    if (std::vector<NpyField> inner; take(text, ',') && depth < max_depth && take(text, '[')) {
      scalar = {.kind = 'V', .bytes = take_fields(text, file_name, inner, depth + 1)};
    } else {
      scalar = parse_scalar(take_quoted(text).value_or(""));
    }
    const auto count = take(text, ',') && take(text, '(') ? take_element_count(text) : 1;
    if (!name || !scalar || !count || !take(text, ')') || !(bytes + *count * scalar->bytes <= max_record_bytes)) {
      throw InputError(fmt::format("{}: its field '{:.40}' does not hold numbers or text; save the array without it",
                                   file_name, name.value_or("")));
    }
    if (*count != 1) scalar = {.kind = 'V', .bytes = static_cast<int>(*count * scalar->bytes)};
    fields.push_back({std::string(*name), *scalar, std::exchange(bytes, bytes + scalar->bytes)});
    take(text, ',');
  }
  if (bytes == 0 || !take(text, ']')) throw InputError(file_name + ": its records have no readable fields");
  return bytes;
}

void parse_type(const Dictionary& dictionary, const std::string& file_name, NpyTypes types, NpyHeader& header) {
  std::string_view value = dictionary.after("descr");
  if (types == NpyTypes::numbers_or_records && take(value, '[')) {
    header.element_bytes = take_fields(value, file_name, header.fields);
    return;
  }
  const std::string_view name = take_quoted(value).value_or("records");
  const auto scalar = parse_scalar(name);
  if (!scalar || !scalar->is_number() || (types == NpyTypes::floats && scalar->kind != 'f')) {
    throw InputError(fmt::format("{}: it holds '{:.20}', not {}float32 or float64; save it with astype('float64')",
                                 file_name, name, types == NpyTypes::floats ? "" : "integers, "));
  }
  header.scalar = *scalar;
  header.element_bytes = scalar->bytes;
}

void parse_shape(const Dictionary& dictionary, const std::string& file_name, NpyHeader& header) {
  const std::string_view value = dictionary.after("shape");
  if (!value.starts_with('(') || value.find(')') == std::string_view::npos) dictionary.refuse("shape");
  std::vector<std::string_view> pieces = split_at(value.substr(1, value.find(')') - 1), ',');
  if (trim(pieces.back()).empty()) pieces.pop_back();
  for (std::string_view piece : pieces) {
    piece = trim(piece);
    if (piece.ends_with('L')) piece.remove_suffix(1);  // from Python 2
    const Index extent = parse_integer(piece).value_or(-1);
    if (extent < 0) dictionary.refuse("shape");
    if (extent == 0) throw InputError(fmt::format("{}: its array is empty", file_name));
    header.shape.push_back(extent);
  }
}

}  // namespace

double NpyHeader::data_bytes() const {
  double bytes = element_bytes;
  for (const Index extent : shape) bytes *= static_cast<double>(extent);
  return bytes;
}

NpyHeader parse_npy_header(std::string_view start, const std::string& file_name, NpyTypes types) {
  if (start.starts_with("PK"))
    throw InputError(file_name + ": this is a .npz archive; save the one array with numpy.save");
  if (!start.starts_with(magic) || start.size() < 12)
    throw InputError(file_name + ": this is not a .npy file; write one with numpy.save");
  const auto byte = [&](std::size_t index) { return std::size_t{static_cast<unsigned char>(start[index])}; };
  if (byte(6) < 1 || byte(6) > 3)
    throw InputError(fmt::format("{}: .npy version {} is unknown; 1 to 3 are read", file_name, byte(6)));

  const std::size_t preamble = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t index = preamble - 1; index >= 8; --index) length = 256 * length + byte(index);
  if (preamble + length > start.size())
    throw InputError(fmt::format("{}: its .npy header of {} bytes is cut short", file_name, length));

  const Dictionary dictionary(start.substr(preamble, length), file_name);
  NpyHeader header{.data_offset = static_cast<Index>(preamble + length)};
  parse_type(dictionary, file_name, types, header);
  parse_shape(dictionary, file_name, header);
  const std::string_view order = dictionary.after("fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) dictionary.refuse("fortran_order");
  return header;
}

std::string format_npy_header(const std::vector<Index>& shape) {
  std::string dictionary =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}{}), }}", native_big_endian ? '>' : '<',
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr std::size_t preamble = 10;
  dictionary.append(63 - (preamble + dictionary.size()) % 64, ' ').push_back('\n');  // the data starts on 64 bytes
  return std::string(magic) +
         std::string{1, 0, static_cast<char>(dictionary.size() % 256), static_cast<char>(dictionary.size() / 256)} +
         dictionary;
}

NpyHeader inspect_npy(const std::string& path, NpyTypes types) {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    throw InputError(path + ": a .npy file must be a regular file");
  NpyHeader header = parse_npy_header(read_bytes(path, max_header_bytes), path, types);
  const double needed = header.data_bytes();
  const auto present = static_cast<double>(std::filesystem::file_size(path) - header.data_offset);
  if (present < needed) {
    throw InputError(fmt::format("{}: it is cut short: its shape {} takes {:.0f} bytes, and it has {:.0f}", path,
                                 fmt::join(header.shape, "x"), needed, present));
  }
  if (present >= needed + header.element_bytes) {
    throw InputError(
        fmt::format("{}: {:.0f} more bytes follow its array, as when numpy.save is called again on one "
                    "open file; save all as one array",
                    path, present - needed));
  }
  return header;
}

bool is_npy(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  const std::string name = lower_case(path);
  return name.ends_with(".npy") || name.ends_with(".npz") || read_bytes(path, magic.size()) == magic;
}

}  // namespace halocline::drivers
