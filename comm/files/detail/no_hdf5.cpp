#include <halocline/base/refusal.hpp>

#include "hdf5.hpp"

namespace halocline::detail::hdf5 {

namespace {

[[noreturn]] void refuse(const std::filesystem::path& path) {
  reject("{}: this build of Halocline has no HDF5; use .npy, or build again with a parallel HDF5 for its MPI",
         path.string());
}

}  // namespace

void check_available(const std::filesystem::path& path) { refuse(path); }

FileContents inspect(const std::filesystem::path& path) { refuse(path); }

std::optional<ArrayEntry> find(const std::filesystem::path& path, const std::string& /*name*/) { refuse(path); }

std::vector<double> sample(const std::filesystem::path& path, const std::string& /*name*/,
                           std::span<const Index> /*start*/, std::span<const Index> /*counts*/,
                           std::span<const Index> /*steps*/) {
  refuse(path);
}

void write(const Communicator& /*communicator*/, const std::filesystem::path& path,
           std::span<const ArrayShare> /*arrays*/, const Stamp& /*stamp*/) {
  refuse(path);
}

void read(const Communicator& /*communicator*/, const std::filesystem::path& path,
          std::span<const ArrayShare> /*arrays*/) {
  refuse(path);
}

}  // namespace halocline::detail::hdf5
