#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace halocline {

/// A JSON file that remembers on which line each value stands.
struct JsonFile {
  /// Accepts comments. Throws InputError for bad syntax and for a repeated key.
  JsonFile(std::string_view text, std::string_view file_name);

  std::string name;
  std::map<std::string, std::size_t> lines;  ///< By JSON pointer.
  nlohmann::json root;
};

/// A value in a JsonFile. Whatever is not as asked for throws an InputError with the file, the line and the path.
class JsonValue {
 public:
  explicit JsonValue(const JsonFile& file) : file_(&file), value_(&file.root) {}

  [[noreturn]] void fail(std::string_view complaint) const;

  [[nodiscard]] const nlohmann::json& raw() const { return *value_; }
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<JsonValue> find(const std::string& key) const;
  [[nodiscard]] JsonValue at(const std::string& key) const;
  /// The items of a list that is not empty.
  [[nodiscard]] std::vector<JsonValue> items() const;
  /// Of any list.
  [[nodiscard]] std::vector<JsonValue> any_items() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  /// Of a list, which must have `count` if that is given. Null gives NaN.
  [[nodiscard]] std::vector<double> numbers(std::optional<std::size_t> count = {}) const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double non_negative() const;
  [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const;

  // For a member that may be absent or null:
  [[nodiscard]] std::string text_or(const std::string& key) const;
  [[nodiscard]] double number_or_nan(const std::string& key) const;

  /// Fails unless the member `format` is this.
  void check_format(std::string_view name) const;

 private:
  using Pointer = nlohmann::json::json_pointer;

  JsonValue(const JsonFile& file, const nlohmann::json& value, Pointer path)
      : file_(&file), value_(&value), path_(std::move(path)) {}
  void expect(bool satisfied, std::string_view wanted) const;

  const JsonFile* file_;
  const nlohmann::json* value_;
  Pointer path_;
};

}  // namespace halocline
