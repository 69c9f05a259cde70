#pragma once

// What the command and the report show of the JSON of `describe`.

#include <halocline/base/json_input.hpp>

#include "report/page.hpp"

namespace halocline::drivers::report {

Table recordings_table(const JsonValue& description);
Table self_check_table(const JsonValue& check);
Texts doubts_of(const JsonValue& description);

}  // namespace halocline::drivers::report
