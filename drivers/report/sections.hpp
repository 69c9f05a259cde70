#pragma once

// What a report shows of each kind of input. `source` names the input; all throw InputError.

#include <optional>

#include <halocline/base/json_input.hpp>
#include <halocline/mpi_models/machine.hpp>

#include "report/estimate_text.hpp"
#include "report/page.hpp"

namespace halocline::trace {
struct Recording;
}

namespace halocline::drivers::report {

/// Of a prediction or a run that has `predicted_seconds`.
Estimate estimate_in(const JsonValue& job);

Section machine_section(const Machine& machine, const std::string& source);
/// Of the JSON of `scale`.
Section scaling_section(const JsonValue& summary, const std::string& source);
Section advice_section(const JsonValue& advice, const std::string& source);
Section description_section(const JsonValue& description, const std::string& source);
Section prediction_section(const JsonValue& prediction, const std::string& source);
Section analysis_section(const JsonValue& analysis, const std::string& source);
/// Its timeline takes no more than about `budget_bytes`.
Section trace_section(const std::string& folder, std::size_t budget_bytes);
Section field_section(const std::string& path);
Figure timeline_figure(const trace::Recording& recording, std::size_t budget_bytes);

/// One job's measured time, and its prediction if it has one.
struct Measurement {
  std::string workload;
  std::string job;
  std::string layout;
  bool emulated = false;
  double seconds = 0;
  std::optional<Estimate> predicted{};
};

/// Of the JSON of `run`, or of one of the runs of `tour` or the cases of `validate`.
/// The job is named with the first of `size_keys` that it has.
Measurement read_measurement(const JsonValue& run, const Texts& size_keys = {});
Section runs_section(const std::vector<Measurement>& measurements, const std::string& source);

}  // namespace halocline::drivers::report
