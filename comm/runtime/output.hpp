#pragma once

#include <iostream>
#include <memory>
#include <string>

#include <halocline/comm/communicator.hpp>

namespace halocline {

/// While it lives, a stream shows only one rank's text, or every rank's with the rank before each line. The code that
/// prints needs no change.
///
/// Any thread may write: each has a line of its own, which goes out whole when it ends. As ever, threads should not
/// change a shared stream's format flags, and none should write while a guard is made or destroyed. Guards may nest,
/// and the innermost decides. Nothing here communicates.
class [[nodiscard]] Output {
 public:
  static Output from_one_rank(const Communicator& communicator, int rank = 0, std::ostream& stream = std::cout);
  static Output from_all_ranks(const Communicator& communicator, std::ostream& stream = std::cout);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Ends any unfinished lines, and gives the stream back.
  ~Output();

 private:
  class Lines;
  Output(std::ostream& stream, bool shown, std::string label);

  std::ostream& stream_;
  std::streambuf* before_;
  std::unique_ptr<Lines> lines_;
};

/// Every rank's `text`, in the order of the ranks and with the rank before each line. Collective.
[[nodiscard]] std::string gather_lines(const Communicator& communicator, const std::string& text);

}  // namespace halocline
