#pragma once

// A trace in other tools' formats. Each is written whole or not at all.

#include <filesystem>

#include <halocline/mpi_models/trace/replay.hpp>

namespace halocline::trace {

/// The JSON trace events that Perfetto and Chrome's viewer open.
void write_perfetto(const Recording& recording, const Timeline& timeline, const std::filesystem::path& path);

/// An archive whose anchor file is FOLDER/traces.otf2. It replaces an earlier one, and nothing else in the folder.
void write_otf2(const Recording& recording, const Timeline& timeline, const std::filesystem::path& folder);

}  // namespace halocline::trace
