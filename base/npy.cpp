#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/json_output.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 17;
constexpr bool native_big_endian = std::endian::native == std::endian::big;

/// The header is a Python literal. With lists for its tuples, and spelt a little differently, it is JSON.
Json parse_literal(std::string_view text) {
  std::string json;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == '\'' || next == '"') {
      const std::size_t close = std::min(text.find(next, at + 1), text.size());
      json += to_text(text.substr(at + 1, close - at - 1));
      at = close;
    } else if (next != ' ' && next != 'L') {  // Python 2 ends long numbers so
      if ((next == ')' || next == ']' || next == '}') && json.ends_with(',')) json.pop_back();
      json += next == '(' ? "[" : next == ')' ? "]" : lower_case({&next, 1});
    }
  }
  return Json::parse(json, [](int depth, auto&&...) { return depth < 64; }, /*allow_exceptions=*/false);
}

/// From a name such as <f8. Types that are not numbers are known only by their size.
std::optional<NpyScalar> parse_scalar(std::string_view name) {
  if (name.size() < 3 || std::string_view("<>=|").find(name[0]) == std::string_view::npos) return std::nullopt;
  const std::int64_t size = parse_integer(name.substr(2, name.find('[') - 2)).value_or(0);
  if (size < 1 || size > 1 << 16) return std::nullopt;
  return NpyScalar{.kind = name[1],
                   .bytes = static_cast<int>(name[1] == 'U' ? 4 * size : size),
                   .big_endian = name[0] == '>' || (name[0] == '=' && native_big_endian)};
}

bool is_shape(const Json& shape) {
  return shape.is_array() && std::ranges::all_of(shape, [](const Json& extent) {
           return extent.is_number_unsigned() && extent < std::int64_t{1} << 62;
         });
}

/// From a list such as [('x', '<f8'), ('p', '<f4', (3,))]; returns a record's size. A field that is an array or a
/// record itself is known only by its size.
int read_fields(const Json& list, const std::string& file_name, std::vector<NpyField>& fields) {
  constexpr int max_record_bytes = 1 << 30;
  int bytes = 0;
  for (const Json& field : list) {
    refuse_if(!field.is_array() || field.size() < 2 || !field[0].is_string(),
              file_name + ": its records have no readable fields");
    std::vector<NpyField> inner;
    std::optional<NpyScalar> scalar = field[1].is_array() ? NpyScalar{'V', read_fields(field[1], file_name, inner)}
                                                          : parse_scalar(plain_text(field[1]));
    const Json shape = field.size() > 2 ? field[2] : Json::array();
    const double count = is_shape(shape) ? NpyHeader{.shape = shape, .element_bytes = 1}.data_bytes() : NAN;
    refuse_if(!scalar || !(bytes + count * scalar->bytes <= max_record_bytes),
              "{}: its field '{:.40}' does not hold numbers or text; save the array without it", file_name,
              plain_text(field[0]));
    if (count != 1) scalar = {.kind = 'V', .bytes = static_cast<int>(count * scalar->bytes)};
    fields.push_back({field[0], *scalar, std::exchange(bytes, bytes + scalar->bytes)});
  }
  refuse_if(bytes == 0, file_name + ": its records have no readable fields");
  return bytes;
}

void read_type(const Json& type, const std::string& file_name, NpyTypes types, NpyHeader& header) {
  if (types == NpyTypes::numbers_or_records && type.is_array()) {
    header.element_bytes = read_fields(type, file_name, header.fields);
    return;
  }
  const std::string name = type.is_string() ? type : "records";
  const auto scalar = parse_scalar(name);
  const bool complex = types == NpyTypes::numbers_or_complex && scalar && scalar->kind == 'c' &&
                       NpyScalar{'f', scalar->bytes / 2}.is_number();
  if (!scalar || !(scalar->is_number() || complex) || (types == NpyTypes::floats && scalar->kind != 'f')) {
    reject("{}: it holds '{:.20}', not {}float32 or float64; save it with astype('float64')", file_name, name,
           types == NpyTypes::floats ? "" : "integers, ");
  }
  header.scalar = *scalar;
  header.element_bytes = scalar->bytes;
}

template <class T>
double load_as(const std::byte* bytes, bool big_endian) {
  std::array<std::byte, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian != native_big_endian) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<T>(copy));
}

template <class Signed>
double load_integer(const NpyScalar& scalar, const std::byte* stored) {
  return scalar.kind == 'i' ? load_as<Signed>(stored, scalar.big_endian)
                            : load_as<std::make_unsigned_t<Signed>>(stored, scalar.big_endian);
}

}  // namespace

bool NpyScalar::is_number() const {
  const bool wide = bytes == 4 || bytes == 8;
  return kind == 'f' ? wide : (kind == 'i' || kind == 'u' || kind == 'b') && (wide || bytes <= 2);
}

double NpyScalar::load(const std::byte* stored) const {
  if (kind == 'f') return bytes == 4 ? load_as<float>(stored, big_endian) : load_as<double>(stored, big_endian);
  if (bytes <= 2)
    return bytes == 1 ? load_integer<std::int8_t>(*this, stored) : load_integer<std::int16_t>(*this, stored);
  return bytes == 4 ? load_integer<std::int32_t>(*this, stored) : load_integer<std::int64_t>(*this, stored);
}

double NpyHeader::data_bytes() const {
  double bytes = element_bytes;
  for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
  return bytes;
}

NpyHeader parse_npy_header(std::string_view start, const std::string& file_name, NpyTypes types) {
  if (start.starts_with("PK"))
    throw InputError(file_name + ": this is a .npz archive; save the one array with numpy.save");
  if (!start.starts_with(magic) || start.size() < 12)
    throw InputError(file_name + ": this is not a .npy file; write one with numpy.save");
  const auto byte = [&](std::size_t index) { return std::size_t{static_cast<unsigned char>(start[index])}; };
  if (byte(6) < 1 || byte(6) > 3) reject("{}: .npy version {} is unknown; 1 to 3 are read", file_name, byte(6));

  const std::size_t preamble = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t index = preamble - 1; index >= 8; --index) length = 256 * length + byte(index);
  if (preamble + length > start.size()) reject("{}: its .npy header of {} bytes is cut short", file_name, length);

  const Json dictionary = parse_literal(start.substr(preamble, length));
  const auto member = [&](const char* key, const auto& is_readable) {
    refuse_if(!dictionary.contains(key) || !is_readable(dictionary[key]), "{}: its .npy header has no readable '{}'",
              file_name, key);
    return dictionary[key];
  };
  NpyHeader header{.data_offset = static_cast<std::int64_t>(preamble + length)};
  read_type(member("descr", std::not_fn(&Json::is_null)), file_name, types, header);
  header.shape = member("shape", is_shape).get<std::vector<std::int64_t>>();
  refuse_if(std::ranges::count(header.shape, 0) > 0, file_name + ": its array is empty");
  header.fortran_order = member("fortran_order", std::mem_fn(&Json::is_boolean));
  return header;
}

std::string format_npy_header(const std::vector<std::int64_t>& shape, const NpyScalar& scalar, bool fortran_order) {
  std::string dictionary = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}", native_big_endian ? '>' : '<', scalar.kind,
      scalar.bytes, fortran_order ? "True" : "False", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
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
    reject("{}: it is cut short: its shape {} takes {:.0f} bytes, and it has {:.0f}", path,
           fmt::join(header.shape, "x"), needed, present);
  }
  if (present >= needed + header.element_bytes) {
    reject(
        "{}: {:.0f} more bytes follow its array, as when numpy.save is called again on one "
        "open file; save all as one array",
        path, present - needed);
  }
  return header;
}

bool is_npy(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  const std::string name = lower_case(path);
  return name.ends_with(".npy") || name.ends_with(".npz") || read_bytes(path, magic.size()) == magic;
}

}  // namespace halocline
