#include <algorithm>

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {
namespace {

namespace fs = std::filesystem;

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

class TextReader::Decoder {
 public:
  explicit Decoder(std::string_view start) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), start.data(), std::min(static_cast<int>(start.size()), 1024), &status);
    const UCharsetMatch* const match = ucsdet_detect(detector.getAlias(), &status);
    if (match != nullptr && ucsdet_getConfidence(match, &status) == 100)
      converter_.adoptInstead(ucnv_open(ucsdet_getName(match, &status), &status));
  }

  /// An empty piece is the end of the file.
  void decode(std::string& piece) {
    if (converter_.isNull()) return;
    UErrorCode status = U_ZERO_ERROR;
    std::u16string units(piece.size() + 4, 0);
    const char* from = piece.data();
    char16_t* to = units.data();
    ucnv_toUnicode(converter_.getAlias(), &to, to + units.size(), &from, from + piece.size(), nullptr,
                   static_cast<UBool>(piece.empty()), &status);
    piece.clear();
    icu::UnicodeString(units.data(), static_cast<int>(to - units.data())).toUTF8String(piece);
  }

 private:
  icu::LocalUConverterPointer converter_;
};

TextReader::TextReader(const fs::path& path) : file_(path) {}
TextReader::~TextReader() = default;

bool TextReader::append_to(std::string& text) {
  std::string piece = file_.read(1 << 20);
  const bool first = !decoder_;
  if (first) decoder_ = std::make_unique<Decoder>(piece);
  decoder_->decode(piece);
  const bool more = !piece.empty();
  if (first && piece.starts_with("\uFEFF")) piece.erase(0, 3);
  if (after_return_ && piece.starts_with('\n')) piece.erase(0, 1);
  after_return_ = piece.ends_with('\r');
  if (piece.find('\r') != std::string::npos) unify_line_ends(piece);
  text += piece;
  return more;
}

std::string read_text(const fs::path& path) {
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes >= max_text_bytes) throw InputError(path.string() + ": a text file must be under 1 GiB");
  };
  if (std::error_code ignored; fs::is_regular_file(path, ignored)) check_size(fs::file_size(path));
  std::string text;
  for (TextReader reader(path); reader.append_to(text);) check_size(text.size());  // a pipe has no size
  return text;
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  return icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
}

}  // namespace halocline
