// A batch log is read line by line. A title says which benchmark follows, a header opens its table, and rows belong to
// the table while their sizes rise. Every other line is somebody else's output.

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "detail/benchmark_runs.hpp"
#include "detail/log_lines.hpp"

namespace halocline::logs {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t min_netpipe_rows = 3;
constexpr const char* in_device = " in a device's memory";

/// Where a benchmark's own comment begins, behind any label.
std::size_t comment_start(std::string_view line) {
  if (line.starts_with('#')) return 0;
  for (const char* mark : {"# OSU ", "# Send Buffer", "# Datatype", "# Size ", "# Benchmarking ", "#processes ",
                           "#bytes ", "#repetitions ", "# ( ", "# [ pairs", "# Group ", "# Avg Latency"}) {
    if (const std::size_t start = line.find(mark); start != std::string_view::npos) return start;
  }
  return std::string_view::npos;
}

/// As in "Send Buffer on MANAGED (M) and Receive Buffer on HOST (H)".
bool names_other_memory(const Words& words) {
  for (std::size_t i = 2; i < words.size(); ++i) {
    if ((words[i - 2] == "Buffer" || words[i - 2] == "Memory") && words[i - 1] == "on" && words[i] != "HOST")
      return true;
  }
  return false;
}

class LogReader {
 public:
  /// It reads ping-pongs, or with `all` every benchmark that is of use.
  LogReader(std::string_view text, const std::string& file_name, bool all) : file_name_(file_name), all_(all) {
    const std::vector<std::string_view> lines = split_at(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) read(lines[i], /*complete=*/i + 1 < lines.size());
  }

  BenchmarkRuns runs() {
    std::erase_if(runs_, [](const BenchmarkRun& run) { return run.samples.empty(); });
    return {runs_, passed_, data_.warnings};
  }

  std::optional<PingPongData> ping_pong() {
    if (netpipe_.size() >= min_netpipe_rows) {
      data_.samples.insert(data_.samples.end(), netpipe_.begin(), netpipe_.end());
      taken_["NetPIPE"] += 1 + static_cast<int>(std::ranges::count(netpipe_.begin() + 1, netpipe_.end(),
                                                                   netpipe_[0].bytes, &Sample::bytes));
    }
    // Beside a table that is surely the host's, one that may be a device's is taken to be that.
    (data_.samples.empty() ? taken_ : passed_).merge(doubtful_runs_);
    if (data_.samples.empty()) data_.samples = doubtful_;
    // A table of the user's own making may have kept the benchmark's title.
    if (data_.samples.empty() && (!first_title_ || (first_title_->ping_pong && passed_.empty() && !table_)))
      return std::nullopt;
    if (data_.samples.empty()) {
      reject("{}:{}: '{}' {}; fit takes osu_latency, IMB PingPong, NetPIPE, ib_send_lat or a size,time table{}",
             file_name_, first_title_->line, first_title_->name,
             first_title_->ping_pong ? "has no rows" : "is not a ping-pong",
             first_title_->name.ends_with("Message Rate") ? ", and this one as --node-link"
                                                          : ", and other benchmarks as --log NODESxRANKS=FILE");
    }
    data_.summary = fmt::format("{} samples from {}", data_.samples.size(), list_runs(taken_));
    if (!passed_.empty()) data_.summary += "; passed over " + list_runs(passed_);
    return data_;
  }

 private:
  struct Title {
    std::string name;
    bool ping_pong;
    std::size_t line;
    bool maybe_on_device = false;  // it is built for one, and does not say where its buffers are
    BenchmarkRun run{};
  };

  struct Table {
    std::string name;
    Column measure;
    std::size_t label_words;
    bool maybe_on_device;
    bool sizeless = false;     // as a barrier's is
    bool interrupted = false;  // by other text, since its last row
    std::size_t columns = 0;   // of its first row
    std::size_t decimals = 0;
    std::int64_t last_bytes = -1;
    double last_value = 0;
  };

  void read(std::string_view line, bool complete) {
    ++line_;
    const std::string unlabelled = without_label(line);
    line = trim(unlabelled);
    note_devices(line);
    if (const std::size_t start = comment_start(line); start != std::string_view::npos) {
      label_words_ = words_of(line.substr(0, start)).size();
      return read_comment(words_of(line.substr(start + 1)));
    }
    const Words words = words_of(line);
    if (table_) {
      // Whatever stood before the header's # stands before each row too.
      Words cells(words.begin() + static_cast<std::ptrdiff_t>(std::min(table_->label_words, words.size())),
                  words.end());
      if (table_->sizeless && !cells.empty() && log_number(cells[0])) cells.insert(cells.begin(), "0");
      if (read_row(*table_, cells, complete)) return;
    }
    if (table_) table_->interrupted = true;
    read_perftest_title(words);
    if (table_ && names_look_alike(line)) table_.reset();
    read_netpipe(line, words);
  }

  void warn(std::string_view text) { data_.warnings.push_back(fmt::format("{}:{}: {}", file_name_, line_, text)); }

  void set_title(const std::string& name, bool ping_pong) {
    title_ = {name, ping_pong, line_};
    title_->run = {.title = name, .operation = operation_titled(name), .line = line_};
    title_used_ = false;
    if (!first_title_) first_title_ = title_;
    table_.reset();
  }

  void reject_title(const std::string& because) {
    title_ = {title_->name + because, false, title_->line};
    if (first_title_->line == title_->line) first_title_ = title_;
  }

  /// perftest and IMB say before the title that their buffers are on a device.
  void note_devices(std::string_view line) {
    const auto has = [&](std::string_view words) { return line.find(words) != std::string_view::npos; };
    if (has("allocated GPU buffer") || has("initializing CUDA") || has("Using ROCm Device")) perftest_on_device_ = true;
    if (has("IMB-MPI1") || has("Calling sequence"))
      imb_on_device_ = has("-mem_alloc_type") ? !has("-mem_alloc_type cpu") : has("IMB-MPI1-GPU");
  }

  /// Sends and writes are timed one way, and reads and atomic operations there and back.
  void read_perftest_title(const Words& words) {
    if (words.size() < 3 || words.back() != "Test") return;
    const std::string_view verb = words.end()[-3];
    const std::string_view measure = words.end()[-2];
    const bool one_way = verb == "Send" || verb.starts_with("RDMA_Write");
    if (!one_way && verb != "RDMA_Read" && verb != "FETCH_AND_ADD" && verb != "CMP_AND_SWAP") return;
    set_title(fmt::format("perftest {} {}", verb, measure), one_way && measure == "Latency");
    if (std::exchange(perftest_on_device_, false)) reject_title(in_device);
  }

  void read_netpipe(std::string_view line, const Words& words) {
    const bool other_mode = line.find("Streaming in one direction") != std::string_view::npos ||
                            line.find("in both directions") != std::string_view::npos;
    if (other_mode) set_title("NetPIPE, streaming or in both directions", false);
    const auto row = netpipe_row(words);
    if (!row) {
      if (words.size() == 3 && parse_integer(words[0]) && !title_ && netpipe_.size() >= min_netpipe_rows)
        warn("this row's rate does not agree with its size and time, so it is not read");
      return;
    }
    if (row->bytes <= std::exchange(netpipe_bytes_, row->bytes)) {  // a new run
      netpipe_passed_ = title_ && !title_used_ && title_->name.starts_with("NetPIPE");
      title_used_ = true;
      if (netpipe_passed_) ++passed_[title_->name];
    }
    if (!netpipe_passed_) netpipe_.push_back(*row);
  }

  void read_comment(const Words& words) {
    if (words.size() < 2) return;
    if (title_) read_ranks(words, title_->run);
    if (words[0] == "OSU") {
      // "OSU MPI Latency Test", or MPI-CUDA and the like; every other test has more words before "Latency".
      const bool plain = words[1] == "MPI" || words[1].starts_with("MPI-");
      const auto test = std::ranges::find(words, "Test");
      set_title(joined(words.begin(), test, " "), plain && test - words.begin() == 3 && words[2] == "Latency");
      title_->maybe_on_device = words[1] != "MPI";
    } else if (words[0] == "Benchmarking") {
      set_title(fmt::format("IMB {}", words[1]), words[1].starts_with("PingPong"));
      if (imb_on_device_) reject_title(in_device);
    } else if (words[0] == "#processes" && words.size() > 2 && words[2] != "2" && title_ && title_->ping_pong) {
      reject_title(fmt::format(" on {} processes", words[2]));
    } else if (title_ && (title_->ping_pong || all_) && names_other_memory(words)) {
      reject_title(in_device);
    } else if (title_ && words[0] == "Send" && words[1] == "Buffer") {
      title_->maybe_on_device = false;
    } else if (words[0] == "Datatype:") {
      title_used_ = false;
    } else if (words[0] == "Size" || words[0] == "bytes") {
      read_header(words);
    } else if (all_ && title_ && title_->run.operation == "barrier" &&
               (words[0] == "repetitions" || words[0] == "Avg")) {
      Words header = words;
      header.insert(header.begin(), words[0] == "Avg" ? "Size" : "bytes");
      read_header(header);
      if (table_) table_->sizeless = true;
    }
  }

  static void read_ranks(const Words& words, BenchmarkRun& run) {
    const auto number = [&](std::size_t word) {
      return word < words.size() ? std::clamp<std::int64_t>(parse_integer(words[word]).value_or(0), 0, 1 << 30) : 0;
    };
    const auto says = [&](std::size_t word, std::string_view text) {
      return word < words.size() && words[word] == text;
    };
    if (says(0, "#processes")) run.processes = number(2);
    if (says(2, "additional")) run.waiting = number(1);
    if (says(2, "groups")) run.pairs = number(1);
    if (says(1, "pairs:")) run.pairs = number(2);
    if (says(0, "Group") && run.partner == 0) run.partner = number(words.size() - 1);
  }

  void read_header(const Words& words) {
    const bool osu = words[0] == "Size";
    const std::string columns = joined(words.begin() + 1, words.end(), "");
    // A title serves one table, or one for each "# Datatype". Without one, only osu_latency's own header is
    // unmistakable.
    if (title_used_) title_.reset();
    if (osu && (!title_ || !title_->name.starts_with("OSU"))) {
      if (columns == "Latency(us)") set_title("OSU MPI Latency", true);
      if (columns.starts_with("AvgLatency") || columns.find("MB/s") != std::string::npos)
        set_title("an OSU table without its title", false);
    }
    const bool perftest = words[1] == "#iterations";
    const std::string_view suite = perftest ? "perftest" : "IMB";
    const auto time = std::ranges::find_if(
        words, [](auto word) { return word == "t[usec]" || word == "t_typical[usec]" || word == "t_avg[usec]"; });
    if (!osu && time != words.end() && (!title_ || !title_->name.starts_with(suite)))
      set_title(fmt::format("{} {} table without its title", perftest ? "a" : "an", suite), false);
    table_.reset();
    title_used_ = true;
    if (!title_) return;

    Column measure = measure_in(words);
    if (!osu && title_->ping_pong) measure = {time == words.end() ? 0 : static_cast<std::size_t>(time - words.begin())};
    const bool wanted =
        all_ ? !title_->run.operation.empty() : title_->ping_pong && measure.unit == Column::microseconds;
    if (wanted && measure.index > 0) {
      table_ = {title_->name, measure, label_words_, title_->maybe_on_device};
      if (all_) runs_.push_back(title_->run);
    } else {
      ++passed_[title_->name];
    }
  }

  /// Whether the line is meant as a row of the table.
  bool read_row(Table& table, const Words& words, bool complete) {
    if (words.empty()) return false;
    const std::int64_t bytes = parse_integer(words[0]).value_or(-1);
    if (bytes < 0) return false;
    const std::string_view time = words.size() > table.measure.index ? words[table.measure.index] : "";
    const bool shaped = words.size() == table.columns || (table.columns == 0 && log_number(time));
    if (bytes <= table.last_bytes) {
      if (shaped && log_number(time) && !netpipe_row(words))
        warn("the sizes start again without a header, so the rows from here are not read");
      if (log_number(time)) table_.reset();
      return false;
    }
    const bool cut_off = !complete && (!shaped || decimals(time) < table.decimals);
    // Another program's numbers: written differently, and either after other text or much too fast.
    const bool stray = table.columns > 0 && log_number(time) > 0 && decimals(time) != table.decimals &&
                       (table.interrupted || log_number(time) < table.last_value / 2);
    if (!shaped || cut_off || stray) {
      if (cut_off || (!time.empty() && std::isdigit(static_cast<unsigned char>(time[0])) != 0))
        warn("this row is cut short or mixed with other output, so it is not read");
      return false;
    }
    const double value = log_number(time).value_or(0);
    const bool rounded_away =
        all_ && log_number(time) == 0 && (bytes == 0 || table.measure.unit != Column::microseconds);
    if (rounded_away) return true;
    if (!(value > 0)) reject("{}:{}: '{:.40}' is not a time above 0", file_name_, line_, time);
    take_row(table, words, bytes, value);
    return true;
  }

  void take_row(Table& table, const Words& words, std::int64_t bytes, double value) {
    if (table.columns == 0) ++(table.maybe_on_device ? doubtful_runs_ : taken_)[table.name];
    table.columns = words.size();
    table.decimals = decimals(words[table.measure.index]);
    table.last_bytes = bytes;
    table.interrupted = false;
    table.last_value = value;
    const Sample sample{bytes, table.measure.seconds(value, bytes)};
    if (all_ && sample.seconds > 0) runs_.back().samples.push_back(sample);
    (table.maybe_on_device ? doubtful_ : data_.samples).push_back(sample);
  }

  const std::string& file_name_;
  bool all_;
  std::vector<BenchmarkRun> runs_;
  std::size_t line_ = 0;
  std::optional<Title> first_title_;
  std::optional<Title> title_;
  bool title_used_ = false;
  std::optional<Table> table_;
  std::size_t label_words_ = 0;
  std::vector<Sample> netpipe_;
  std::int64_t netpipe_bytes_ = std::numeric_limits<std::int64_t>::max();
  bool netpipe_passed_ = false;
  bool perftest_on_device_ = false;
  bool imb_on_device_ = false;
  std::vector<Sample> doubtful_;
  std::map<std::string, int> doubtful_runs_;
  std::map<std::string, int> taken_;
  std::map<std::string, int> passed_;
  PingPongData data_;
};

}  // namespace

std::optional<PingPongData> read_benchmark_log(std::string_view text, const std::string& file_name) {
  return LogReader(text, file_name, /*all=*/false).ping_pong();
}

BenchmarkRuns read_benchmark_runs(std::string_view text, const std::string& file_name) {
  return LogReader(text, file_name, /*all=*/true).runs();
}

}  // namespace halocline::logs
