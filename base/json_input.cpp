#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include <halocline/base/json_input.hpp>
#include <halocline/base/refusal.hpp>

namespace halocline {
namespace {

constexpr int max_nesting = 64;

/// Follows the parser through the text.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text), stream_(std::string(text)) {}

  std::istream& stream() { return stream_; }

  /// The line of the token just read. After a number, the parser is one character ahead.
  std::size_t line() {
    const auto read = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    return line_;
  }

 private:
  std::string_view text_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
};

/// The library's message, without its prefix of exception name and position.
std::string_view cause_of(const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  const auto dash = message.find(" - ");
  return dash != std::string_view::npos ? message.substr(dash + 3) : message.substr(message.find("] ") + 2);
}

}  // namespace

JsonFile::JsonFile(std::string_view text, std::string_view file_name) : name(file_name) {
  struct Open {
    nlohmann::json::json_pointer path;
    bool is_list;
    std::size_t items = 0;
    std::string key = {};
  };
  std::vector<Open> open;
  LineCounter counter(text);
  const auto refuse = [&](std::string_view cause) { reject("{}:{}: {}", name, counter.line(), cause); };

  const auto follow = [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
    using enum nlohmann::json::parse_event_t;
    if (depth > max_nesting) refuse(fmt::format("nested more than {} deep", max_nesting));
    if (event == key) {
      open.back().key = parsed.get<std::string>();
    } else if (event == object_end || event == array_end) {
      open.pop_back();
    } else {
      nlohmann::json::json_pointer path;
      if (!open.empty()) {
        Open& parent = open.back();
        path = parent.is_list ? parent.path / parent.items++ : parent.path / parent.key;
      }
      if (!lines.emplace(path.to_string(), counter.line()).second) refuse(path.to_string() + " is given twice");
      if (event != value) open.push_back({.path = path, .is_list = event == array_start});
    }
    return true;
  };
  try {
    root = nlohmann::json::parse(counter.stream(), follow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    refuse(fmt::format("not valid JSON: {}", cause_of(error).substr(0, 160)));
  }
}

void JsonValue::fail(std::string_view complaint) const {
  const std::string path = path_.to_string();
  reject("{}:{}: {} {}", file_->name, file_->lines.at(path), path.empty() ? "the file" : path, complaint);
}

void JsonValue::expect(bool satisfied, std::string_view wanted) const {
  if (!satisfied) fail(fmt::format("must be {}, not {:.40}", wanted, value_->dump(-1, ' ', /*ensure_ascii=*/true)));
}

std::vector<std::string> JsonValue::keys() const {
  expect(value_->is_object(), "an object");
  std::vector<std::string> found;
  for (const auto& member : value_->items()) found.push_back(member.key());
  return found;
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
  expect(value_->is_object(), "an object");
  if (!value_->contains(key)) return std::nullopt;
  return JsonValue(*file_, value_->at(key), path_ / key);
}

JsonValue JsonValue::at(const std::string& key) const {
  const auto found = find(key);
  if (!found) fail(fmt::format("lacks \"{}\"", key));
  return *found;
}

std::vector<JsonValue> JsonValue::items() const {
  expect(value_->is_array() && !value_->empty(), "a list of at least one item");
  return any_items();
}

std::vector<JsonValue> JsonValue::any_items() const {
  expect(value_->is_array(), "a list");
  std::vector<JsonValue> found;
  for (const nlohmann::json& item : *value_) found.push_back({*file_, item, path_ / found.size()});
  return found;
}

std::string JsonValue::text() const {
  expect(value_->is_string(), "a string");
  return value_->get<std::string>();
}

double JsonValue::number() const {
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::vector<std::string> JsonValue::texts() const {
  std::vector<std::string> found;
  for (const JsonValue& item : any_items()) found.push_back(item.text());
  return found;
}

bool JsonValue::flag() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::vector<double> JsonValue::numbers(std::optional<std::size_t> count) const {
  std::vector<double> found;
  for (const JsonValue& item : any_items()) found.push_back(item.raw().is_null() ? std::nan("") : item.number());
  if (count && found.size() != *count) fail(fmt::format("must have {} numbers, not {}", *count, found.size()));
  return found;
}

double JsonValue::positive() const {
  expect(value_->is_number() && value_->get<double>() > 0, "a number above 0");
  return value_->get<double>();
}

std::string JsonValue::text_or(const std::string& key) const {
  const auto found = find(key);
  return found && !found->raw().is_null() ? found->text() : "";
}

double JsonValue::number_or_nan(const std::string& key) const {
  const auto found = find(key);
  return found && !found->raw().is_null() ? found->number() : std::nan("");
}

void JsonValue::check_format(std::string_view name) const {
  if (const JsonValue format = at("format"); format.text() != name)
    format.fail(fmt::format(R"(is "{}", and this version reads "{}")", format.text(), name));
}

double JsonValue::non_negative() const {
  expect(value_->is_number() && value_->get<double>() >= 0, "a number of at least 0");
  return value_->get<double>();
}

std::int64_t JsonValue::whole(std::int64_t least, std::int64_t most) const {
  const double number = value_->is_number() ? value_->get<double>() : std::nan("");
  expect(number == std::floor(number) && number >= static_cast<double>(least) && number <= static_cast<double>(most),
         fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::int64_t>(number);
}

}  // namespace halocline
