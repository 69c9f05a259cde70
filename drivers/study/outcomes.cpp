#include "study/outcomes.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include <fmt/format.h>

#include "formats/columns.hpp"
#include "formats/heading.hpp"
#include "study/timing_headings.hpp"

namespace halocline::drivers::study {
namespace {

/// The later overrule the earlier.
enum class Outcome : std::uint8_t { succeeded, failed, cancelled, no_run };

/// sacct cuts a long state short, as in OUT_OF_ME+.
std::optional<Outcome> outcome_of_state(const Heading& state) {
  if (state.has("cancelled canceled ca")) return Outcome::cancelled;
  if (state.has("failed fail failure error crashed crash killed aborted timeout oom out memory preempted deadline "
                "revoked segfault diverged f to nf"))
    return Outcome::failed;
  if (state.has("running pending queued suspended requeued resizing completing configuring held r pd cg"))
    return Outcome::no_run;
  if (!state.is_other_than("") || state.has("ok done completed complete success succeeded finished flagged passed cd"))
    return Outcome::succeeded;
  return std::nullopt;
}

/// What one cell says of its run.
class Evidence {
 public:
  Evidence(const Table& table, std::size_t column) : table_(table), column_(column) {
    const std::string& name = table.header.cells[column];
    const Heading heading(name);
    if (heading.is("status state", "job run")) {
      kind_ = Kind::state;
    } else if (heading.is("exit exitcode exitstatus return returncode retcode rc", "code status value derived")) {
      kind_ = Kind::exit_code;
    } else if (heading.is("success succeeded successful ok passed completed", "")) {
      kind_ = Kind::success;
    } else if (heading.is("failed crashed", "")) {
      kind_ = Kind::failure;
    } else if (heading.is("end", "")) {
      kind_ = Kind::end;
    }
  }

  [[nodiscard]] Outcome of(const TableRow& row) const {
    const std::string& cell = row.cells[column_];
    const Heading words(cell);
    const auto failed_if = [](bool failed) { return failed ? Outcome::failed : Outcome::succeeded; };
    switch (kind_) {
      case Kind::state:
        if (const auto outcome = outcome_of_state(words)) return *outcome;
        table_.fail(row, column_, fmt::format("'{:.40}' is neither ok nor failed", cell));
      case Kind::exit_code:  // with the signal after a colon, in sacct's
        return failed_if(cell.find_first_of("123456789") != std::string::npos ||
                         outcome_of_state(words) == Outcome::failed);
      case Kind::success:
        return failed_if(words.is("false no n 0", ""));
      case Kind::failure:
        return failed_if(words.is("true yes y 1", ""));
      case Kind::end:
        return cell == "Unknown" ? Outcome::no_run : Outcome::succeeded;
      default:
        return failed_if(words.is("failed crashed killed aborted timeout oom segfault", "run job"));
    }
  }

 private:
  enum class Kind : std::uint8_t { remark, state, exit_code, success, failure, end };

  const Table& table_;
  std::size_t column_;
  Kind kind_ = Kind::remark;
};

/// Unless it is given -X, sacct lists a job's steps below it. They are parts of that run, which fails with any of them.
void fold_job_steps(const Table& table, std::vector<Outcome>& outcomes) {
  const std::vector<std::size_t> columns = ColumnIndex(table.header.cells).named("JobID");
  if (columns.empty()) return;
  std::map<std::string, std::size_t> jobs;
  for (std::size_t row = 0; row < outcomes.size(); ++row) jobs[table.rows[row].cells[columns[0]]] = row;
  for (std::size_t row = 0; row < outcomes.size(); ++row) {
    const std::string& id = table.rows[row].cells[columns[0]];
    const std::size_t point = id.find('.');
    if (point == std::string::npos) continue;
    const auto job = jobs.find(id.substr(0, point));
    const bool numbered = id.find_first_of("0123456789", point) != std::string::npos;
    if (job != jobs.end() && numbered && outcomes[row] == Outcome::failed)
      outcomes[job->second] = std::max(outcomes[job->second], Outcome::failed);
    if (job != jobs.end() || !numbered) outcomes[row] = Outcome::no_run;
  }
}

/// A job that never began has no cores.
bool has_no_cores(const Table& table, const TableRow& row) {
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const auto role = row.cells[column] == "0" ? role_of(table.header.cells[column]) : std::nullopt;
    if (role && is_count(*role)) return true;
  }
  return false;
}

}  // namespace

std::vector<bool> keep_ended_runs(Table& table) {
  const auto sum = std::ranges::find_if(table.rows, sums_up);
  if (sum != table.rows.end() && !std::ranges::all_of(table.rows, sums_up)) {
    throw InputError(fmt::format("{}:{}: this row seems to sum up others; keep only the rows of whole runs",
                                 table.file_name, sum->line));
  }
  std::vector<Outcome> outcomes(table.rows.size());
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    const Evidence evidence(table, column);
    for (std::size_t row = 0; row < outcomes.size(); ++row)
      outcomes[row] = std::max(outcomes[row], evidence.of(table.rows[row]));
  }
  fold_job_steps(table, outcomes);

  std::vector<TableRow> runs;
  std::vector<bool> failed;
  for (std::size_t row = 0; row < outcomes.size(); ++row) {
    const bool succeeded = outcomes[row] == Outcome::succeeded;
    if (outcomes[row] == Outcome::no_run || (!succeeded && has_no_cores(table, table.rows[row]))) continue;
    runs.push_back(std::move(table.rows[row]));
    failed.push_back(!succeeded);
  }
  table.rows = std::move(runs);
  return failed;
}

}  // namespace halocline::drivers::study
