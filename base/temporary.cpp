#include <array>
#include <utility>

#include <unistd.h>

#include <halocline/base/temporary.hpp>

namespace halocline {
namespace {

/// A signal handler can take no lock, so the table is fixed. Files beyond it are removed only by their destructors.
std::array<std::atomic<const char*>, 16> temporary_paths{};

}  // namespace

Temporary::Temporary(std::string path) : path_(std::move(path)) {
  for (std::atomic<const char*>& entry : temporary_paths) {
    if (const char* vacant = nullptr; !entry.compare_exchange_strong(vacant, path_.c_str())) continue;
    entry_ = &entry;
    break;
  }
}

Temporary::~Temporary() {
  unlink(path_.c_str());
  if (entry_ != nullptr) *entry_ = nullptr;
}

void Temporary::remove_all() {
  for (const char* const path : temporary_paths) {
    if (path != nullptr) unlink(path);
  }
}

}  // namespace halocline
