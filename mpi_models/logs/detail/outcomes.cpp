#include <algorithm>
#include <cstdint>
#include <map>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/footer.hpp>
#include <halocline/base/tables/heading.hpp>

#include "timing_table.hpp"

namespace halocline::logs {
namespace {

/// The later overrule the earlier.
enum class Outcome : std::uint8_t { succeeded, failed, cancelled, no_run };

/// In words. sacct cuts a long state short, as in OUT_OF_ME+.
std::optional<Outcome> outcome_in(const Heading& state) {
  const bool denied = state.has("not no without");
  if (state.has("cancelled canceled")) return Outcome::cancelled;
  if (state.has("failed fail failure error errors crashed crash killed aborted timeout timed oom out memory preempted "
                "deadline revoked segfault diverged exit unsuccessful incomplete"))
    return denied ? Outcome::succeeded : Outcome::failed;
  if (state.has("running run pending pend queued suspended requeued resizing completing configuring held"))
    return Outcome::no_run;
  if (state.has("ok done completed complete success successful succeeded finished flagged pass passed converged"))
    return denied ? Outcome::failed : Outcome::succeeded;
  return std::nullopt;
}

/// In letters. F is Slurm's failed, and in a job_state PBS's finished, whose exit status tells the rest.
std::optional<Outcome> outcome_of_code(const Heading& code, bool of_pbs) {
  if (code.is(of_pbs ? "f c x e" : "cd", "")) return Outcome::succeeded;
  if (code.is("f to nf oom dl bf pr", "")) return Outcome::failed;
  if (code.is("ca", "")) return Outcome::cancelled;
  if (code.is("r pd cg cf s q h w", "")) return Outcome::no_run;
  return std::nullopt;
}

std::optional<bool> truth_of(const std::string& cell) {
  if (const auto number = parse_number(cell, '.')) return *number != 0;
  if (Heading(cell).is("true t yes y", "")) return true;
  if (Heading(cell).is("false f no n", "")) return false;
  return std::nullopt;
}

/// What one column says of the runs.
class Evidence {
 public:
  Evidence(const Table& table, std::size_t column)
      : table_(table), column_(column), kind_(kind_of(Heading(table.header.cells[column]))) {}

  [[nodiscard]] Outcome of(const TableRow& row) const {
    const std::string& cell = row.cells[column_];
    const std::optional<Outcome> outcome = cell.empty() || cell == "-" ? Outcome::succeeded : read(cell);
    if (!outcome) table_.fail(row, column_, fmt::format("'{:.40}' is neither ok nor failed", cell));
    return *outcome;
  }

 private:
  /// Those that are `maybe` could also be headings of counts, dates or limits.
  enum class Kind : std::uint8_t {
    remark,
    state,
    exit_code,
    success,
    failure,
    result,
    maybe_success,
    maybe_failure,
    end
  };

  static Kind kind_of(const Heading& heading) {
    if (heading.is("status state st stat", "job run")) return Kind::state;
    if (heading.is("exit exitcode exitstatus exitval return returncode retcode rc signal", "code status value derived"))
      return Kind::exit_code;
    if (heading.has("code") && heading.is("error", "code")) return Kind::exit_code;
    if (heading.is("success succeeded successful ok", "")) return Kind::success;
    if (heading.is("failed crashed", "")) return Kind::failure;
    if (heading.is("result outcome", "job run")) return Kind::result;
    if (heading.is("passed completed finished", "")) return Kind::maybe_success;
    if (heading.is("timeout timed oom killed error", "out")) return Kind::maybe_failure;
    return heading.is("end", "") ? Kind::end : Kind::remark;
  }

  [[nodiscard]] std::optional<Outcome> read(const std::string& cell) const {
    const Heading words(cell);
    const auto failed_if = [](bool failed) { return failed ? Outcome::failed : Outcome::succeeded; };
    const std::optional<Outcome> said = outcome_in(words);
    const std::optional<bool> truth = truth_of(cell);
    switch (kind_) {
      case Kind::state:
        return said ? said : outcome_of_code(words, /*of_pbs=*/table_.header.cells[column_] == "job_state");
      case Kind::exit_code:  // with the signal after a colon, in sacct's
        return failed_if(cell.find_first_of("123456789") != std::string::npos || said == Outcome::failed);
      case Kind::success:
        return truth ? failed_if(!*truth) : said;
      case Kind::failure:
        return truth ? failed_if(*truth) : said;
      case Kind::result:
        return said.value_or(Outcome::succeeded);
      case Kind::maybe_success:
        return failed_if(truth == false);
      case Kind::maybe_failure:
        return failed_if(truth == true && !is_number(cell));
      case Kind::end:
        return cell == "Unknown" ? Outcome::no_run : Outcome::succeeded;
      default:
        return failed_if(words.is("failed crashed killed aborted timeout oom segfault", "run job"));
    }
  }

  const Table& table_;
  std::size_t column_;
  Kind kind_;
};

/// Unless it is given -X, sacct lists a job's steps below it. They are parts of that run, which fails with any of them.
void fold_job_steps(const Table& table, std::size_t ids, std::vector<Outcome>& outcomes) {
  std::map<std::string, std::size_t> jobs;
  for (std::size_t row = 0; row < outcomes.size(); ++row) jobs[table.rows[row].cells[ids]] = row;
  for (std::string_view last; const TableRow& step : table.rows) {
    const std::string_view id = step.cells[ids];
    Outcome& outcome = outcomes[&step - table.rows.data()];
    const std::size_t point = id.find('.');
    if (point == std::string_view::npos) {
      // Where the job's id fills the column, its steps' are cut short before their point.
      if (id.ends_with('+') && !last.ends_with('+') && last.starts_with(id.substr(0, id.size() - 1))) {
        outcome = Outcome::no_run;
      } else {
        last = id;
      }
      continue;
    }
    const auto job = jobs.find(std::string(id.substr(0, point)));
    const bool numbered = id.find_first_of("0123456789", point) != std::string_view::npos;
    if (job != jobs.end() && numbered && outcome == Outcome::failed)
      outcomes[job->second] = std::max(outcomes[job->second], Outcome::failed);
    if (job != jobs.end() || !numbered) outcome = Outcome::no_run;
  }
}

void drop_job_steps(const Table& table, std::vector<Outcome>& outcomes) {
  const ColumnIndex index(table.header.cells);
  std::vector<std::size_t> ids = index.named("JobIDRaw");
  if (ids.empty()) ids = index.named("JobID");
  if (!ids.empty()) fold_job_steps(table, ids[0], outcomes);
  for (const std::size_t names : index.named("JobName")) {
    for (std::size_t row = 0; row < outcomes.size(); ++row) {
      const std::string& name = table.rows[row].cells[names];
      if (outcomes[row] != Outcome::no_run && (name == "batch" || name == "extern"))
        table.fail(table.rows[row], names, "this is a job's step, and no whole JobID tells the others; give sacct -X");
    }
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
  if (sum != table.rows.end() && !std::ranges::all_of(table.rows, sums_up))
    reject("{}:{}: this row seems to sum up others; keep only the rows of whole runs", table.file_name, sum->line);
  std::vector<Outcome> outcomes(table.rows.size());
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    const Evidence evidence(table, column);
    for (std::size_t row = 0; row < outcomes.size(); ++row)
      outcomes[row] = std::max(outcomes[row], evidence.of(table.rows[row]));
  }
  drop_job_steps(table, outcomes);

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

}  // namespace halocline::logs
