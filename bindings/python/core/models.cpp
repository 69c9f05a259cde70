// Machine files and traces.

#include <cmath>
#include <map>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/machine_file.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

#include "module.hpp"

namespace halocline::python {
namespace {

nb::object link_seconds(std::string_view text, std::string_view mechanism, const std::vector<std::int64_t>& sizes) {
  const Machine machine = parse_machine(text, "the machine");
  const Link* const link = machine.link_for(parse_mechanism(mechanism));
  refuse_if(link == nullptr, "the machine has no '{}' link", mechanism);
  std::vector<double> seconds;
  for (const std::int64_t bytes : sizes) {
    refuse_if(bytes < 0, "a message cannot have {} bytes", bytes);
    seconds.push_back(link->one_way.seconds(bytes));
  }
  return to_numpy(std::move(seconds));
}

/// Columns of numbers and of text, filled row by row.
class Columns {
 public:
  Columns(std::initializer_list<const char*> wholes, std::initializer_list<const char*> reals,
          std::initializer_list<const char*> texts) {
    for (const char* name : wholes) wholes_.emplace_back(name, 0);
    for (const char* name : reals) reals_.emplace_back(name, 0);
    for (const char* name : texts) texts_.emplace_back(name, nb::list());
  }

  void add(std::initializer_list<Index> wholes, std::initializer_list<double> reals,
           std::initializer_list<std::string_view> texts) {
    for (auto column = wholes_.begin(); const Index value : wholes) (column++)->second.push_back(value);
    for (auto column = reals_.begin(); const double value : reals) (column++)->second.push_back(value);
    for (auto column = texts_.begin(); const std::string_view text : texts) (column++)->second.append(shared(text));
  }

  nb::dict take() {
    nb::dict all;
    for (auto& [name, values] : wholes_) all[name] = to_numpy(std::move(values));
    for (auto& [name, values] : texts_) all[name] = values;
    for (auto& [name, values] : reals_) all[name] = to_numpy(std::move(values));
    return all;
  }

 private:
  const nb::object& shared(std::string_view text) {
    nb::object& known = strings_[std::string(text)];
    if (!known.is_valid()) known = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    return known;
  }

  std::vector<std::pair<const char*, std::vector<Index>>> wholes_;
  std::vector<std::pair<const char*, std::vector<double>>> reals_;
  std::vector<std::pair<const char*, nb::list>> texts_;
  std::map<std::string, nb::object> strings_;
};

nb::dict read_trace(const std::filesystem::path& folder) {
  using trace::to_seconds;
  const trace::Recording recording = trace::read_recording(folder);
  Columns ranks({"rank", "node"}, {"seconds"}, {"host"});
  Columns spans({"rank"}, {"begin_seconds", "seconds", "processor_seconds", "stolen_seconds"}, {"kind", "name"});
  for (int rank = 0; const trace::Track& track : recording.tracks) {
    ranks.add({rank, recording.placement[rank].node}, {to_seconds(track.length(0).wall)}, {track.host});
    for (trace::Id span = 0; span < track.spans.size(); ++span) {
      const trace::Times length = track.length(span);
      spans.add({rank},
                {to_seconds(track.begin(span).wall), to_seconds(length.wall), to_seconds(length.processor),
                 to_seconds(length.stolen)},
                {name_of(track.spans[span].activity), recording.label(track.spans[span])});
    }
    ++rank;
  }
  Columns messages({"sender", "receiver", "bytes", "tag"}, {"sent_seconds", "received_seconds"}, {"mechanism"});
  for (const trace::Message& message : recording.messages) {
    const auto& [from, to] = std::pair(message.from, message.to);
    const double sent =
        from.posted == trace::none ? NAN : to_seconds(recording.tracks[from.rank].begin(from.posted).wall);
    const double received =
        to.completed == trace::none ? NAN : to_seconds(recording.tracks[to.rank].end(to.completed).wall);
    messages.add({from.rank, to.rank, message.bytes, message.tag}, {sent, received}, {name_of(message.mechanism)});
  }
  nb::dict all;
  all["program"] = nb::steal(PyUnicode_DecodeUTF8(recording.program.data(), std::ssize(recording.program), "replace"));
  all["emulated"] = recording.emulated;
  all["gaps"] = recording.gaps();
  all["ranks"] = ranks.take();
  all["spans"] = spans.take();
  all["messages"] = messages.take();
  return all;
}

}  // namespace

void bind_models(nb::module_& module) {
  module.def("link_seconds", link_seconds);
  module.def("write_machine", [](std::string_view text, const std::filesystem::path& path) {
    write_machine(parse_machine(text, "the machine"), path);
  });
  module.def("read_trace", read_trace);
}

}  // namespace halocline::python
