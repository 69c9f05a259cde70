#include "rank_file.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>

namespace halocline::trace {
namespace {

constexpr std::uint64_t max_text_bytes = 1 << 28;
/// Sums and differences of such numbers do not overflow.
constexpr std::int64_t max_time = std::int64_t{1} << 60;
constexpr std::int64_t max_offset = std::int64_t{3} << 60;
constexpr std::int64_t max_bytes = std::int64_t{1} << 48;
constexpr int max_int = std::numeric_limits<int>::max();

class Parser {
 public:
  explicit Parser(const std::filesystem::path& path) : input_(path) {}

  RankFile parse() && {
    check_format();
    while (take_record(take(record_bytes))) {
    }
    expect(!file_.track.spans.empty() && open_.empty(), "the run has no end");
    expect(at_ == buffer_.size() && input_.read(1).empty(), "something follows the summary");
    const auto in_job = [&](int rank) { return rank >= 0 && rank < file_.ranks; };
    expect(in_job(file_.rank) && !file_.alignments.empty(), "the summary lacks the rank or the clock");
    for (const RankFile::Group& group : file_.groups)
      expect(std::ranges::all_of(group.ranks, in_job), "a communicator has ranks outside the job");
    for (const Posting& posting : file_.postings)
      expect(posting.transfer.peer == Transfer::any || in_job(posting.transfer.peer), "a peer is outside the job");
    file_.track.overhead = std::min(file_.track.overhead, file_.track.length(0).stolen);
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail(std::string_view complaint) const {
    reject("{}: byte {}: {}", input_.path().string(), place_, complaint);
  }

  void expect(bool satisfied, std::string_view otherwise) const {
    if (!satisfied) fail(fmt::format("{}; the file is damaged", otherwise));
  }

  /// Valid until the next call.
  std::string_view take(std::size_t bytes) {
    place_ = std::exchange(taken_, taken_ + bytes);
    if (buffer_.size() - at_ < bytes) {
      buffer_ = buffer_.substr(std::exchange(at_, 0)) + input_.read(std::max<std::size_t>(bytes, 1 << 20));
      if (buffer_.size() < bytes) fail("the file ends before its summary; it was cut short");
    }
    return std::string_view(buffer_).substr(std::exchange(at_, at_ + bytes), bytes);
  }

  void check_format() {
    buffer_ = input_.read(record_bytes);
    const std::string_view family = format_line.substr(0, format_line.find('/') + 1);
    const std::string name = input_.path().string();
    if (buffer_.empty()) throw InputError(name + ": the file is empty");
    if (!buffer_.starts_with(family)) throw InputError(name + ": this is not a Halocline trace");
    const std::string line = buffer_.substr(0, buffer_.find_first_of("\r\n"));
    if (line + '\n' != format_line && line + '\n' != first_format_line)
      reject("{}: its format is {}, which needs a later Halocline", name, line);
    expect(take(record_bytes).starts_with(line + '\n'), "its line ends were converted");
  }

  template <class Record>
  static Record decode(std::string_view bytes) {
    Record record{};
    std::memcpy(static_cast<void*>(&record), bytes.data(), sizeof(Record));
    return record;
  }

  /// False after the last.
  bool take_record(std::string_view bytes) {
    const auto kind = static_cast<Kind>(bytes[0]);
    expect(kind >= Kind::enter && kind <= Kind::withdraw, "a record is of no known kind");
    if (kind == Kind::enter) enter(decode<Stamp>(bytes));
    if (kind == Kind::leave) leave(decode<Stamp>(bytes));
    if (kind >= Kind::send) note(decode<Transfer>(bytes));
    if (kind >= Kind::name && kind <= Kind::summary) note(decode<Text>(bytes));
    return kind != Kind::summary;
  }

  void mark(const Times& times, Id span, bool enters) {
    std::vector<Mark>& marks = file_.track.marks;
    const Times last = marks.empty() ? Times{} : marks.back().times;
    expect(times.wall >= last.wall && times.processor >= last.processor && times.stolen >= last.stolen &&
               std::max({times.wall, times.processor, times.stolen}) < max_time,
           "a clock runs backwards");
    if (marks.size() == none) fail("a rank's trace is limited to 2^31 events");
    marks.push_back({times, span, enters});
  }

  /// A wait that came back with nothing goes on in the next, if the rank only slept or lost its core between them, or
  /// was away for a small part of its last stretch of polls, as for an interrupt. Version 1 has such waits.
  [[nodiscard]] bool goes_on(const Stamp& stamp) const {
    constexpr std::int64_t idle_nanoseconds = 300;
    constexpr std::int64_t most_to_switch = 50'000;
    const Track& track = file_.track;
    if (stamp.activity != Activity::wait || !fruitless_ || track.marks.back().enters) return false;
    const Times gap = stamp.times - track.marks.back().times;
    const Mark& last = track.marks.back();
    const std::int64_t small = std::max(gap.wall / 5, (last.times - last_entered_).processor / 20);
    return track.spans[last.span].activity == Activity::wait && gap.wall >= 0 &&
           gap.processor <= std::clamp(small, idle_nanoseconds, most_to_switch);
  }

  void enter(const Stamp& stamp) {
    Track& track = file_.track;
    const Activity activity = stamp.activity;
    expect(activity <= Activity::other && (activity == Activity::task || stamp.name < file_.names.size()),
           "an event has no name");
    expect(open_.empty() ? activity == Activity::run && track.spans.empty() : activity != Activity::run,
           "an event lies outside the run");
    expect(!is_call(activity) || call_ == none, "a call lies within a call");
    if (goes_on(stamp)) {
      open_.push_back(track.marks.back().span);
      track.marks.pop_back();
      track.spans[open_.back()].name = stamp.name;
    } else {
      open_.push_back(static_cast<Id>(track.spans.size()));
      track.spans.push_back({activity, open_tasks_ > 0, stamp.name, static_cast<Id>(track.marks.size())});
      mark(stamp.times, open_.back(), true);
    }
    last_entered_ = stamp.times;
    if (activity == Activity::task) ++open_tasks_;
    if (!is_call(activity)) return;
    call_ = open_.back();
    fruitless_ = true;
  }

  void leave(const Stamp& stamp) {
    expect(!open_.empty(), "an event ends that has not begun");
    Span& span = file_.track.spans[open_.back()];
    span.leave = static_cast<Id>(file_.track.marks.size());
    mark(stamp.times, open_.back(), false);
    if (span.activity == Activity::task) --open_tasks_;
    if (is_call(span.activity)) call_ = none;
    open_.pop_back();
  }

  void note(const Transfer& transfer) {
    expect(call_ != none, "a transfer lies outside any call");
    fruitless_ = false;
    if (transfer.kind == Kind::complete || transfer.kind == Kind::withdraw) return settle(transfer);
    expect(transfer.group < file_.groups.size() && transfer.way <= Way::one_sided &&
               transfer.pattern <= Pattern::reduce_scatter && transfer.bytes >= 0 && transfer.bytes <= max_bytes,
           "a transfer is out of range");
    const bool blocks = transfer.request == Transfer::blocking;
    if (!blocks) pending_.emplace(transfer.request, file_.postings.size());
    file_.postings.push_back({transfer, call_, blocks ? call_ : none});
  }

  void settle(const Transfer& outcome) {
    const auto [first, last] = pending_.equal_range(outcome.request);
    for (auto entry = first; entry != last; ++entry) {
      Posting& posting = file_.postings[entry->second];
      posting.completed = call_;
      posting.withdrawn = outcome.kind == Kind::withdraw;
      if (posting.transfer.kind != Kind::receive) continue;
      if (posting.transfer.peer == Transfer::any) posting.transfer.peer = outcome.peer;
      if (posting.transfer.tag == Transfer::any) posting.transfer.tag = outcome.tag;
    }
    pending_.erase(first, last);
  }

  void note(const Text& head) {
    expect(head.bytes <= max_text_bytes, "a text is too long");
    const std::string_view text =
        take((head.bytes + record_bytes - 1) / record_bytes * record_bytes).substr(0, head.bytes);
    if (head.kind == Kind::name) {
      file_.names.emplace_back(text);
    } else if (head.kind == Kind::group) {
      std::vector<int> ranks(text.size() / sizeof(int));
      expect(!ranks.empty(), "a communicator has no ranks");
      std::memcpy(ranks.data(), text.data(), ranks.size() * sizeof(int));
      file_.groups.push_back({std::move(ranks), head.instance});
    } else {
      for (const std::string_view line : split_at(text, '\n')) {
        std::string_view value = line;
        const std::string_view key = take_word(value);
        summarize(key, value);
      }
    }
  }

  static std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
  }

  template <class Number>
  Number take_number(std::string_view& text, Number least, Number most) const {
    const std::optional<std::int64_t> number = parse_integer(take_word(text));
    expect(number && *number >= least && *number <= most, "the summary has a bad number");
    return static_cast<Number>(*number);
  }

  /// Other keys are left to later versions.
  void summarize(std::string_view key, std::string_view value) {
    if (key == "run") file_.run = value;
    if (key == "rank") file_.rank = take_number(value, 0, max_int);
    if (key == "ranks") file_.ranks = take_number(value, 1, max_int);
    if (key == "node") file_.seat.node = take_number(value, 0, max_int);
    if (key == "socket") file_.seat.socket = take_number(value, Seat::no_socket, max_int);
    if (key == "threads") file_.seat.threads = take_number(value, 1, max_int);
    if (key == "host") file_.track.host = value;
    if (key == "program") file_.program = value;
    if (key == "emulated") file_.emulated = value;
    if (key == "memory") file_.track.memory_bytes = static_cast<double>(take_number<std::int64_t>(value, 0, max_time));
    if (key == "overhead") file_.track.overhead = take_number<std::int64_t>(value, 0, max_time);
    if (key == "clock") {
      file_.alignments.push_back({take_number<std::int64_t>(value, 0, max_time),
                                  take_number(value, -max_offset, max_offset),
                                  take_number<std::int64_t>(value, 0, max_time)});
    }
    if (key == "unmodelled") {
      const auto calls = take_number<std::int64_t>(value, 0, max_bytes);
      file_.unmodelled[std::string(value)] = calls;
    }
  }

  InputFile input_;
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t taken_ = 0;
  std::size_t place_ = 0;  // of what was last taken

  RankFile file_;
  std::vector<Id> open_;
  Id call_ = none;
  int open_tasks_ = 0;
  Times last_entered_;
  bool fruitless_ = false;                                       // the last call has no transfers
  std::unordered_multimap<std::uint64_t, std::size_t> pending_;  // postings, by request
};

}  // namespace

RankFile read_rank_file(const std::filesystem::path& path) { return Parser(path).parse(); }

}  // namespace halocline::trace
