#pragma once

#include <memory>
#include <string>

#include <halocline/base/files.hpp>

namespace halocline {

/// Gives a text file in pieces, as UTF-8 with \n line ends. It is in the encoding that ICU is certain of, such as
/// UTF-16; the bytes of any other file pass as they are. Throws InputError.
class TextReader {
 public:
  explicit TextReader(const std::filesystem::path& path);
  ~TextReader();

  /// Appends about a megabyte. False if nothing was left.
  bool append_to(std::string& text);

 private:
  class Decoder;
  InputFile file_;
  std::unique_ptr<Decoder> decoder_;
  bool after_return_ = false;
};

/// All that a TextReader gives.
std::string read_text(const std::filesystem::path& path);

/// With U+FFFD in place of whatever is not UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace halocline
