#include <algorithm>
#include <cctype>
#include <cstdint>
#include <map>

#include <halocline/base/tables/footer.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

/// How sure a label makes it that its row is no data.
enum class Summary : std::uint8_t { none, other, mean, sum };

/// Its first word, in lower case and without a colon.
std::string label_of(const TableRow& row) {
  constexpr std::size_t longest = 16;
  const auto cell = std::ranges::find_if(row.cells, [](const std::string& text) {
    return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
  });
  if (cell == row.cells.end() || cell->size() > longest) return "";
  return lower_case(std::string_view(*cell).substr(0, cell->find(':')));
}

Summary summary_of(const std::string& label) {
  using enum Summary;
  static const std::map<std::string, Summary> labels{
      {"total", sum},     {"totals", sum},    {"grand total", sum}, {"subtotal", sum}, {"sum", sum},
      {"average", mean},  {"avg", mean},      {"mean", mean},       {"median", mean},  {"std", other},
      {"stdev", other},   {"stddev", other},  {"std dev", other},   {"min", other},    {"max", other},
      {"minimum", other}, {"maximum", other}, {"count", other},     {"all", other},    {"overall", other}};
  const auto found = label.empty() ? labels.end() : labels.find(label);  // most rows have none
  return found == labels.end() ? none : found->second;
}

}  // namespace

bool sums_up(const TableRow& row) { return summary_of(label_of(row)) >= Summary::mean; }

void FooterFinder::pass(const std::vector<TableRow>& rows) {
  for (const TableRow& row : rows) {
    if (const std::string label = label_of(row); summary_of(label) != Summary::none) earlier_.insert(label);
  }
}

void FooterFinder::drop(Table& table) const {
  std::vector<TableRow>& rows = table.rows;
  std::size_t kept = rows.size();
  Summary surest = Summary::none;
  for (; kept > 0; --kept) {
    const std::string label = label_of(rows[kept - 1]);
    if (summary_of(label) == Summary::none || earlier_.contains(label) || std::ranges::count(rows, label, label_of) > 1)
      break;
    surest = std::max(surest, summary_of(label));
  }
  const bool sure = rows.size() - kept > 1 || surest >= (table.has_text ? Summary::sum : Summary::mean);
  if (sure && kept > 0) rows.resize(kept);
}

}  // namespace halocline
