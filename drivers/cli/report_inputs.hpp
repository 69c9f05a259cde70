#pragma once

#include <filesystem>
#include <vector>

#include "formats/outputs.hpp"
#include "report/text.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::report {

Output page_output(const std::string& path);

/// Reads files and folders of any kind that the program writes, and writes one page. Returns its findings. Throws
/// InputError, and then writes nothing.
Report write_report(const Context& context, const std::vector<std::filesystem::path>& inputs,
                    const std::filesystem::path& output, const std::string& title = "");

}  // namespace halocline::drivers::report
