#pragma once

// The format halocline-fields/1, and other programs' datasets. The build takes hdf5.cpp or no_hdf5.cpp.

#include <halocline/comm/stored_arrays.hpp>

namespace halocline::detail::hdf5 {

/// Throws InputError if the build lacks it.
void check_available(const std::filesystem::path& path);

// By one process.
FileContents inspect(const std::filesystem::path& path);
/// Through any links. Throws InputError if its values cannot be decoded.
std::optional<ArrayEntry> find(const std::filesystem::path& path, const std::string& name);
std::vector<double> sample(const std::filesystem::path& path, const std::string& name, std::span<const Index> start,
                           std::span<const Index> counts, std::span<const Index> steps);

// Collective, for shares that have been checked, and are in the file's order.
void write(const Communicator& communicator, const std::filesystem::path& path, std::span<const ArrayShare> arrays,
           const Stamp& stamp);
void read(const Communicator& communicator, const std::filesystem::path& path, std::span<const ArrayShare> arrays);

}  // namespace halocline::detail::hdf5
