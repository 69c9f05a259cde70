#pragma once

// One rank's file of a trace, as it stands.

#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// A send, receive, probe or collective, with what its completion told.
struct Posting {
  Transfer transfer;
  Id posted = none;
  Id completed = none;
  bool withdrawn = false;
};

struct RankFile {
  struct Group {
    std::vector<int> ranks;
    std::uint64_t instance = 0;

    friend auto operator<=>(const Group&, const Group&) = default;
  };

  Track track;  ///< By its own clocks and names, and without actions.
  std::vector<std::string> names;
  std::vector<Group> groups;
  std::vector<Posting> postings;

  std::string run;
  int rank = -1;
  int ranks = 0;
  Seat seat;
  std::string program;
  std::string emulated;
  std::vector<Alignment> alignments;
  std::map<std::string, std::int64_t> unmodelled;
};

/// Throws InputError, with the place in the file.
RankFile read_rank_file(const std::filesystem::path& path);

/// Joins the ranks' postings, whose groups are the recording's, into its messages, meetings and actions.
void match(const std::vector<std::vector<Posting>>& postings, Recording& recording);

}  // namespace halocline::trace
