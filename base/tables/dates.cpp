#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/dates.hpp>

namespace halocline {
namespace {

struct DateForm {
  const char* format;
  std::string_view order{};
};

constexpr std::array<DateForm, 20> date_forms{
    {{"%Y-%m-%d"},        {"%Y/%m/%d"},          {"%Y.%m.%d"},        {"%Y-%m"},
     {"%d.%m.%Y"},        {"%d.%m.%y"},          {"%d-%b-%Y"},        {"%d-%b-%y"},
     {"%d %b %Y"},        {"%b %d, %Y"},         {"%b %d %Y"},        {"%b %Y"},
     {"%d/%m/%Y", "day"}, {"%m/%d/%Y", "month"}, {"%d/%m/%y", "day"}, {"%m/%d/%y", "month"},
     {"%d-%m-%Y", "day"}, {"%m-%d-%Y", "month"}, {"%d-%m-%y", "day"}, {"%m-%d-%y", "month"}}};

/// The seconds since midnight in UTC, of all that follows a date.
std::optional<double> time_of_day(const char* text) {
  if (*text == '\0') return 0;
  if (*text != 'T' && *text != ' ') return std::nullopt;
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}) {
    std::tm time{};
    char* rest = strptime(text + 1, format, &time);
    if (rest == nullptr) continue;
    const double fraction = *rest == '.' ? std::strtod(rest, &rest) : 0;
    if (*rest != '\0' && std::string_view(rest) != " UTC" &&
        ((rest = strptime(rest, " %z", &time)) == nullptr || *rest != '\0'))
      continue;
    return 3600.0 * time.tm_hour + 60.0 * time.tm_min + time.tm_sec + fraction - static_cast<double>(time.tm_gmtoff);
  }
  return std::nullopt;
}

/// By the forms that fit this order.
std::optional<double> days_of(const std::string& text, std::string_view order) {
  for (const DateForm& form : date_forms) {
    std::tm date{};
    date.tm_mday = 1;
    const char* const rest =
        form.order.empty() || form.order == order ? strptime(text.c_str(), form.format, &date) : nullptr;
    if (rest == nullptr) continue;
    const auto day = std::chrono::year(1900 + date.tm_year) / (date.tm_mon + 1) / date.tm_mday;
    const std::optional<double> seconds = time_of_day(rest);
    if (seconds && day.ok() && day.year() >= std::chrono::year(1000))  // %Y takes fewer digits too
      return static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()) + *seconds / 86400;
  }
  return std::nullopt;
}

}  // namespace

bool is_date(std::string_view text) { return days_of(std::string(text), "day") || days_of(std::string(text), "month"); }

Dates read_dates(std::span<const std::string> texts, const std::string& usual_order, const std::string& place) {
  std::array<Dates, 2> readings{{{.order = "day"}, {.order = "month"}}};
  std::array<const std::string*, 2> only{};  // a text that only this reading takes
  const std::string* both_ways = nullptr;
  for (const std::string& text : texts) {
    const std::array days{days_of(text, readings[0].order), days_of(text, readings[1].order)};
    for (const int i : {0, 1}) {
      readings[i].days.push_back(days[i].value_or(NAN));
      if (days[i] && !days[1 - i]) only[i] = &text;
    }
    if (days[0] && days[1] && days[0] != days[1]) both_ways = &text;
  }
  if (only[0] != nullptr && only[1] != nullptr)
    reject("{}: '{}' has its day first, but '{}' its month", place, *only[0], *only[1]);
  if (only[0] != nullptr || only[1] != nullptr) return readings[only[0] != nullptr ? 0 : 1];
  if (both_ways != nullptr && usual_order.empty())
    reject("{}: '{}' could begin with its day or its month, and no other date shows which; write them as 2019-03-23",
           place, *both_ways);
  return {readings[usual_order == "month" ? 1 : 0].days, usual_order};
}

}  // namespace halocline
