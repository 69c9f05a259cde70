#include <algorithm>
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

constexpr std::array<DateForm, 23> date_forms{
    {{"%Y-%m-%d"},         {"%Y/%m/%d"},          {"%Y.%m.%d"},        {"%Y-%m"},
     {"%d.%m.%Y"},         {"%d.%m.%y", "day"},   {"%d-%b-%Y"},        {"%d-%b-%y"},
     {"%d %b %Y"},         {"%b %d, %Y"},         {"%b %d %Y"},        {"%b %Y"},
     {"%d/%m/%Y", "day"},  {"%m/%d/%Y", "month"}, {"%d/%m/%y", "day"}, {"%m/%d/%y", "month"},
     {"%d-%m-%Y", "day"},  {"%m-%d-%Y", "month"}, {"%d-%m-%y", "day"}, {"%m-%d-%y", "month"},
     {"%y-%m-%d", "year"}, {"%y/%m/%d", "year"},  {"%y.%m.%d", "year"}}};
constexpr std::array<std::string_view, 3> date_orders{"day", "month", "year"};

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

bool is_date(std::string_view text) {
  return std::ranges::any_of(date_orders,
                             [&](std::string_view order) { return days_of(std::string(text), order).has_value(); });
}

Dates read_dates(std::span<const std::string> texts, const std::string& usual_order, const std::string& place) {
  std::vector<Dates> readings;  // those that take all dates so far
  for (const std::string_view order : date_orders) readings.push_back({.order = std::string(order)});
  const std::string* telling = nullptr;
  for (const std::string& text : texts) {
    for (Dates& reading : readings) reading.days.push_back(days_of(text, reading.order).value_or(NAN));
    const std::string so_far = readings[0].order;
    const auto fails = [](const Dates& reading) { return std::isnan(reading.days.back()); };
    if (std::ranges::none_of(readings, fails) || !is_date(text)) continue;
    std::erase_if(readings, fails);
    refuse_if(readings.empty(), "{}: '{}' has its {} first, but '{}' has not", place,
              telling == nullptr ? "" : *telling, so_far, text);
    telling = &text;
  }
  if (const auto usual = std::ranges::find(readings, usual_order, &Dates::order); usual != readings.end())
    return *usual;
  for (const Dates& other : readings) {
    const auto [differing, unused] = std::ranges::mismatch(
        readings[0].days, other.days, [](double a, double b) { return !std::islessgreater(a, b); });
    if (differing == readings[0].days.end()) continue;
    reject("{}: '{}' could begin with its {} or its {}, and no other date shows which; write them as 2019-03-23", place,
           texts[differing - readings[0].days.begin()], readings[0].order, other.order);
  }
  return {readings[0].days, readings.size() == 1 ? readings[0].order : ""};
}

}  // namespace halocline
