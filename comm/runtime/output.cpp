#include <map>
#include <mutex>
#include <streambuf>
#include <string_view>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/output.hpp>

namespace halocline {
namespace {

std::string label_for(int rank, int ranks) {
  return fmt::format("[{:>{}}] ", rank, fmt::formatted_size("{}", ranks - 1));
}

/// Every line of the result ends.
std::string labelled(std::string_view label, std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size());
    lines.append(label).append(text.substr(0, length)).push_back('\n');
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return lines;
}

}  // namespace

/// It has no put area, so that every character comes through the lock.
class Output::Lines final : public std::streambuf {
 public:
  Lines(std::streambuf* sink, bool shown, std::string label) : sink_(sink), shown_(shown), label_(std::move(label)) {
    if (const auto* const outer = dynamic_cast<const Lines*>(sink)) sink_ = outer->sink_;
  }

  void end_lines() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [thread, line] : unfinished_) emit(line);
    unfinished_.clear();
  }

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    if (!shown_ || count == 0) return count;
    const std::scoped_lock lock(mutex_);
    std::string& line = unfinished_[std::this_thread::get_id()];
    line.append(text, count);
    if (std::string_view(text, count).find('\n') == std::string_view::npos) return count;
    const std::size_t length = line.rfind('\n') + 1;
    const bool written = emit(std::string_view(line).substr(0, length));
    if (line.erase(0, length).empty()) unfinished_.erase(std::this_thread::get_id());
    return written ? count : 0;
  }

  int_type overflow(int_type character) override {
    if (traits_type::eq_int_type(character, traits_type::eof())) return traits_type::not_eof(character);
    const char text = traits_type::to_char_type(character);
    return xsputn(&text, 1) == 1 ? character : traits_type::eof();
  }

  /// In one write, or the launcher might put another rank's text in between.
  bool emit(std::string_view text) {
    const std::string lines = labelled(label_, text);
    return sink_ != nullptr && sink_->sputn(lines.data(), std::ssize(lines)) == std::ssize(lines) &&
           sink_->pubsync() == 0;
  }

  std::streambuf* sink_;
  bool shown_;
  std::string label_;
  std::mutex mutex_;
  std::map<std::thread::id, std::string> unfinished_;
};

Output Output::from_one_rank(const Communicator& communicator, int rank, std::ostream& stream) {
  if (rank < 0 || rank >= communicator.size())
    reject("cannot show the output of rank {} in a job of {}", rank, communicator.size());
  return {stream, rank == communicator.rank(), ""};
}

Output Output::from_all_ranks(const Communicator& communicator, std::ostream& stream) {
  return {stream, true, label_for(communicator.rank(), communicator.size())};
}

Output::Output(std::ostream& stream, bool shown, std::string label)
    : stream_(stream), before_(stream.rdbuf()), lines_(std::make_unique<Lines>(before_, shown, std::move(label))) {
  stream_.rdbuf(lines_.get());
}

Output::~Output() {
  lines_->end_lines();
  stream_.rdbuf(before_);
}

std::string gather_lines(const Communicator& communicator, const std::string& text) {
  std::string all;
  for (const std::string& lines :
       communicator.all_gather(labelled(label_for(communicator.rank(), communicator.size()), text))) {
    all += lines;
  }
  return all;
}

}  // namespace halocline
