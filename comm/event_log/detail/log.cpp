#include "log.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <limits>
#include <utility>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace halocline::detail::tracing {
namespace {

constexpr std::size_t buffered_records = (256 << 10) / record_bytes;

std::uint64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

std::string lines_of(const Summary& summary, std::int64_t overhead) {
  using std::to_string;
  std::string lines;
  const auto add = [&](const char* key, std::string value) {
    std::ranges::replace(value, '\n', ' ');
    lines += key + (' ' + value) + '\n';
  };
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  add("run", to_string(summary.run));
  add("rank", to_string(summary.rank));
  add("ranks", to_string(summary.ranks));
  add("node", to_string(summary.node));
  add("socket", to_string(summary.socket));
  add("threads", to_string(summary.threads));
  add("host", host.data());
  add("program", summary.program);
  add("emulated", summary.emulated);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  add("memory", to_string(std::int64_t{usage.ru_maxrss} << 10));
  add("overhead", to_string(overhead));
  for (const auto& [wall, offset, error] : summary.alignments)
    add("clock", to_string(wall) + ' ' + to_string(offset) + ' ' + to_string(error));
  for (const auto& [name, calls] : summary.unmodelled) add("unmodelled", to_string(calls) + ' ' + name);
  return lines;
}

}  // namespace

std::int64_t new_run_number() { return std::chrono::system_clock::now().time_since_epoch().count(); }

Log::Log(std::string temporary_path)
    : path_(std::move(temporary_path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)),
      room_(file_size_limit()) {
  check(descriptor_ >= 0);
  buffer_.resize(buffered_records);
  std::memcpy(buffer_[used_++].data(), format_line.data(), format_line.size());
  measure_cost();
}

/// On events that are then taken back.
void Log::measure_cost() {
  constexpr std::int64_t calls = 50;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (int trial = 0; trial < 10; ++trial) {
    const std::int64_t before = wall_nanoseconds();
    for (int call = 0; call < calls; ++call) {
      enter(Activity::other, "a trial");
      leave(Activity::other);
    }
    least = std::min(least, wall_nanoseconds() - before);
  }
  stamp_cost_ = least / (2 * calls);
  used_ = 1;
  names_.clear();
}

Times Log::now() {
  clock_.charge(stamp_cost_);
  return clock_.now();
}

Log::~Log() { discard(); }

void Log::discard() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  unlink(path_.c_str());
}

void Log::check(bool succeeded) {
  if (!succeeded && failure_.empty()) failure_ = std::strerror(errno);
}

void Log::spill() {
  const int programs_errno = errno;
  const std::int64_t before = processor_nanoseconds();
  auto bytes = std::as_bytes(std::span(buffer_).first(std::exchange(used_, 0)));
  errno = EFBIG;
  check(bytes.size() <= room_);  // or a signal would end the program
  room_ -= bytes.size();
  while (!bytes.empty() && failure_.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    bytes = bytes.subspan(std::max<ssize_t>(written, 0));
  }
  clock_.charge(processor_nanoseconds() - before);
  errno = programs_errno;
}

void Log::put(const void* record) {
  if (used_ == buffer_.size()) spill();
  std::memcpy(buffer_[used_++].data(), record, record_bytes);
}

void Log::put_text(Text head, std::span<const std::byte> bytes) {
  head.bytes = bytes.size();
  put(&head);
  for (std::size_t at = 0; at < bytes.size(); at += record_bytes) {
    Record piece{};
    std::copy_n(&bytes[at], std::min(record_bytes, bytes.size() - at), piece.begin());
    put(&piece);
  }
}

std::uint32_t Log::number_of(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  put_text({.kind = Kind::name}, std::as_bytes(std::span(name)));
  return names_.emplace(name, names_.size()).first->second;
}

std::uint32_t Log::add_group(std::span<const std::int32_t> ranks, std::uint64_t instance) {
  put_text({.kind = Kind::group, .instance = instance}, std::as_bytes(ranks));
  return groups_++;
}

void Log::stamp(const Stamp& stamp) {
  put(&stamp);
  ++stamps_;
}

void Log::begin(Activity activity, std::uint32_t name, const Times& times) {
  if (activity == Activity::run) charged_before_ = clock_.charged();
  stamp({.kind = Kind::enter, .activity = activity, .name = name, .times = times});
  open_.push_back(activity);
}

void Log::enter(Activity activity, std::string_view name) {
  enter(activity, name, is_call(activity) && in_call() ? Times{} : now());
}

void Log::enter(Activity activity, std::string_view name, const Times& times) {
  if (!is_call(activity) || call_depth_++ == 0) begin(activity, number_of(name), times);
}

void Log::enter_task(std::uint32_t number) { begin(Activity::task, number, now()); }

void Log::leave(Activity activity) {
  if (is_call(activity) && --call_depth_ > 0) return;
  if (activity == Activity::region && (open_.empty() || open_.back() != activity)) return;
  if (std::ranges::count(open_, activity) == 0) return;
  const Stamp end{.kind = Kind::leave, .times = now()};
  for (bool found = false; !found; open_.pop_back()) {
    found = open_.back() == activity;
    stamp(end);
  }
}

void Log::stop() { leave(Activity::run); }

void Log::close(const Summary& summary) {
  const std::string lines = lines_of(summary, clock_.charged() - charged_before_);
  put_text({.kind = Kind::summary}, std::as_bytes(std::span(lines)));
  spill();
  check(fsync(descriptor_) == 0);
  check(::close(std::exchange(descriptor_, -1)) == 0);
}

void Log::commit(const std::string& folder, const Summary& summary) {
  const auto path_of = [&](int rank) { return folder + '/' + file_name(rank); };
  check(std::rename(path_.c_str(), path_of(summary.rank).c_str()) == 0);
  for (int rank = summary.ranks; summary.rank == 0 && unlink(path_of(rank).c_str()) == 0;) ++rank;
}

}  // namespace halocline::detail::tracing
