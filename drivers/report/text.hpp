#pragma once

#include <string>

#include <halocline/base/json_output.hpp>
#include <halocline/base/quantities.hpp>
#include <halocline/base/text_table.hpp>
#include <halocline/mpi_models/bindings.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline::drivers {

/// What a command has to say, for programs and for people.
struct Report {
  Json json;
  std::string text;
  std::string failure;  ///< If not empty, the command fails with this once the report is out.
};

/// The mechanisms that carried anything.
Json links_json(const Traffic& traffic);
std::string links_text(const Traffic& traffic);

/// Its host, hardware, ranks and their bindings.
Json node_json(const Node& node);

void print_error_line(const std::string& text);

}  // namespace halocline::drivers
