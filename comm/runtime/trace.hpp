#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include <halocline/comm/communicator.hpp>

namespace halocline {

/// Records what each rank does, in wall and processor time: this library's exchanges, messages and tasks, and Kokkos's
/// kernels and regions. `halocline analyze` and `halocline predict recording` read the folder.
///
/// It follows the thread that made it, and one runs at a time. Meanwhile it takes the place of any Kokkos tool.
class Trace {
 public:
  /// Collective; the ranks leave it together. It makes the folder, and throws InputError if it cannot write there.
  Trace(const Communicator& communicator, const std::filesystem::path& folder, std::string_view program = "");
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// Without `finish`, the events are discarded and an earlier trace in the folder stays.
  ~Trace();

  /// Collective. Stops recording, and replaces any earlier trace in the folder. Throws AgreedError if it cannot.
  void finish();

 private:
  class Recording;
  std::unique_ptr<Recording> recording_;
};

}  // namespace halocline
