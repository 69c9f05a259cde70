#pragma once

#include <atomic>
#include <string>

namespace halocline {

/// The name of a file that is to be gone when this is destroyed, or when the process is ended before that.
class Temporary {
 public:
  explicit Temporary(std::string path);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// For a process that ends without unwinding. A signal handler may call it.
  static void remove_all();

 private:
  std::string path_;
  std::atomic<const char*>* entry_ = nullptr;
};

}  // namespace halocline
