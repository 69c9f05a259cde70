#pragma once

// Whether a job was started so that it can work.

namespace halocline::detail {

/// Throws InputError if a launcher has started several processes, and MPI has made each a job of one rank.
void refuse_copies(int ranks);

/// Throws Error if MPI may not be called from this thread. Warns, where `speaks`, if the program has told MPI that it
/// has one thread and has more.
void check_thread_support(int threads, bool speaks);

}  // namespace halocline::detail
