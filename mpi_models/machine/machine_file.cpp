#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/json_input.hpp>
#include <halocline/base/json_output.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/machine_file.hpp>

namespace halocline {
namespace {

constexpr std::string_view format_name = "halocline-machine/1";
constexpr std::int64_t max_bytes = std::int64_t{1} << 53;
constexpr std::int64_t max_cores = 1 << 20;

/// What a file says of a node or a switch in one number.
template <class T>
using Figure = std::pair<const char*, T Machine::*>;

constexpr std::array<Figure<int>, 5> counts{{{"cores_per_node", &Machine::cores_per_node},
                                             {"sockets_per_node", &Machine::sockets_per_node},
                                             {"numa_regions_per_node", &Machine::numa_regions_per_node},
                                             {"gpus_per_node", &Machine::gpus_per_node},
                                             {"nodes_per_switch", &Machine::nodes_per_switch}}};
constexpr std::array<Figure<double>, 4> amounts{{{"memory_bytes_per_node", &Machine::memory_bytes_per_node},
                                                 {"memory_bandwidth_per_node", &Machine::memory_bandwidth_per_node},
                                                 {"cache_bytes_per_node", &Machine::cache_bytes_per_node},
                                                 {"switch_taper", &Machine::switch_taper}}};

std::vector<std::string> machine_keys() {
  std::vector<std::string> keys{"format", "name", "links", "compute", "mpi_operations", "typical_values"};
  for (const auto& [key, member] : counts) keys.emplace_back(key);
  for (const auto& [key, member] : amounts) keys.emplace_back(key);
  return keys;
}

std::vector<std::string> link_keys() {
  std::vector<std::string> keys{"segments", "error",       "samples",           "relative_noise",
                                "emulated", "eager_bytes", "unattended_overlap"};
  for (const auto& [key, member] : link_curves) keys.emplace_back(key);
  return keys;
}

Notes read_notes(const JsonValue& object, const std::vector<std::string>& known) {
  Notes notes;
  for (const std::string& key : object.keys()) {
    if (std::ranges::find(known, key) == known.end()) notes[key] = object.at(key).raw().dump();
  }
  return notes;
}

double read_noise(const JsonValue& object) {
  const auto noise = object.find("relative_noise");
  return noise ? noise->non_negative() : 0;
}

std::vector<Sample> read_samples(const JsonValue& list) {
  std::vector<Sample> samples;
  for (const JsonValue& item : list.items()) {
    const auto pair = item.items();
    if (pair.size() != 2 || pair[1].non_negative() == 0) item.fail("must be [bytes, seconds], with seconds above 0");
    samples.push_back({pair[0].whole(0, max_bytes), pair[1].non_negative()});
  }
  std::ranges::sort(samples, {}, [](const Sample& sample) { return std::pair(sample.bytes, sample.seconds); });
  return samples;
}

Curve read_curve(const JsonValue& object) {
  Curve curve{.noise = read_noise(object)};
  for (const JsonValue& item : object.at("segments").items()) {
    const JsonValue from = item.at("from_bytes");
    const std::int64_t from_bytes = from.whole(0, max_bytes);
    if (curve.segments.empty() && from_bytes != 0) from.fail("must be 0 in the first segment");
    if (!curve.segments.empty() && from_bytes <= curve.segments.back().from_bytes)
      from.fail(fmt::format("must be above the previous segment's {}", curve.segments.back().from_bytes));
    curve.segments.push_back({from_bytes, item.at("beta").non_negative(), item.at("tau").non_negative()});
  }
  if (const auto samples = object.find("samples"); samples && samples->raw() != nlohmann::json::array())
    curve.samples = read_samples(*samples);
  return curve;
}

Link read_link(const JsonValue& object) {
  Link link{.one_way = read_curve(object)};
  for (const auto& [key, member] : link_curves) {
    if (const auto curve = object.find(key)) link.*member = read_curve(*curve);
  }
  link.notes = read_notes(object, link_keys());
  if (const auto eager = object.find("eager_bytes")) link.eager_bytes = eager->whole(0, max_bytes);
  if (const auto overlap = object.find("unattended_overlap")) {
    link.unattended_overlap = overlap->non_negative();
    if (link.unattended_overlap > 1) overlap->fail("must be a fraction from 0 to 1");
  }
  if (const auto emulated = object.find("emulated")) link.emulated = emulated->text();
  return link;
}

std::vector<ComputeSample> read_compute(const JsonValue& value) {
  if (value.raw().is_number()) return {{.seconds_per_unit = value.non_negative()}};
  std::vector<ComputeSample> samples;
  for (const JsonValue& item : value.items()) {
    samples.push_back({.busy_cores = static_cast<int>(item.at("busy_cores").whole(1, max_cores)),
                       .working_set_bytes = item.at("working_set_bytes").non_negative(),
                       .seconds_per_unit = item.at("seconds_per_unit").non_negative(),
                       .noise = read_noise(item)});
  }
  return samples;
}

OperationTimes read_operation(const JsonValue& object) {
  const std::int64_t nodes = object.at("nodes").whole(1, max_cores);
  return {.operation = object.at("operation").text(),
          .nodes = static_cast<int>(nodes),
          .ranks_per_node = static_cast<int>(object.at("ranks_per_node").whole(1, 4 * max_cores / nodes)),
          .samples = read_samples(object.at("samples")),
          .noise = read_noise(object)};
}

Typical read_typical(const JsonValue& object) {
  Typical typical;
  for (const std::string& key : object.keys()) {
    const auto known = std::ranges::find(typical_keys, key, &TypicalKey::key);
    if (known == typical_keys.end()) object.at(key).fail("is not one of the typical values");
    typical.*known->member = object.at(key).non_negative();
  }
  return typical;
}

Mechanism read_mechanism(const std::string& name, const JsonValue& link) {
  try {
    return parse_mechanism(name);
  } catch (const InputError& error) {
    link.fail(fmt::format("is unknown: {}", error.what()));
  }
}

void add_notes(const Notes& notes, Json& object) {
  for (const auto& [key, value] : notes) object[key] = Json::parse(value);
}

void add_curve(const Curve& curve, Json& object) {
  for (std::size_t i = 0; i < curve.segments.size(); ++i) {
    const Segment& segment = curve.segments[i];
    Json item{{"from_bytes", segment.from_bytes}, {"beta", segment.beta}, {"tau", segment.tau}};
    if (const auto inside = samples_in(curve, i); !inside.empty()) {
      item["to_bytes"] = inside.back().bytes;
      item["sizes"] = inside.size();
      item["error"] = mean_error(curve, inside);
    }
    object["segments"].push_back(item);
  }
  if (curve.noise > 0) object["relative_noise"] = curve.noise;
  if (curve.samples.empty()) return;
  object["error"] = mean_error(curve, curve.samples);
  for (const auto& [bytes, seconds] : curve.samples) object["samples"].push_back({bytes, seconds});
}

void add_link(const Link& link, Json& object) {
  if (!link.emulated.empty()) object["emulated"] = link.emulated;
  add_notes(link.notes, object);
  if (link.eager_bytes) object["eager_bytes"] = *link.eager_bytes;
  if (link.unattended_overlap) object["unattended_overlap"] = *link.unattended_overlap;
  add_curve(link.one_way, object);
  for (const auto& [key, member] : link_curves) {
    if (const auto& curve = link.*member) add_curve(*curve, object[key]);
  }
}

/// Indents like dump(2), but keeps each segment and sample on one line.
void append_indented(const Json& value, std::size_t indent, std::string& text) {
  const auto flat = [](const Json& leaf) { return leaf.dump(-1, ' ', false, Json::error_handler_t::replace); };
  if (!value.is_structured() || std::ranges::none_of(value, &Json::is_structured)) {
    text += flat(value);
    return;
  }
  text += value.is_object() ? '{' : '[';
  const char* separator = "\n";
  for (const auto& member : value.items()) {
    text += std::exchange(separator, ",\n") + std::string(indent + 2, ' ');
    if (value.is_object()) text += flat(member.key()) + ": ";
    append_indented(member.value(), indent + 2, text);
  }
  text += '\n' + std::string(indent, ' ') + (value.is_object() ? '}' : ']');
}

}  // namespace

Machine parse_machine(std::string_view text, std::string_view file_name) {
  const JsonFile file(text, file_name);
  const JsonValue root(file);
  root.check_format(format_name);

  Machine machine;
  machine.notes = read_notes(root, machine_keys());
  if (const auto name = root.find("name")) machine.name = name->text();
  for (const auto& [key, member] : counts) {
    if (const auto count = root.find(key)) machine.*member = static_cast<int>(count->whole(1, max_cores));
  }
  for (const auto& [key, member] : amounts) {
    if (const auto amount = root.find(key)) machine.*member = amount->non_negative();
  }
  if (const auto typical = root.find("typical_values")) machine.typical = read_typical(*typical);
  if (const auto operations = root.find("mpi_operations")) {
    for (const JsonValue& item : operations->any_items()) machine.operations.push_back(read_operation(item));
  }
  if (const auto links = root.find("links")) {
    for (const std::string& name : links->keys()) {
      const Mechanism mechanism = read_mechanism(name, links->at(name));
      machine.links[mechanism] = read_link(links->at(name));
    }
  }
  if (const auto compute = root.find("compute")) {
    for (const std::string& kind : compute->keys()) machine.compute[kind] = read_compute(compute->at(kind));
  }
  return machine;
}

std::vector<std::string> misspelt_keys(const Machine& machine) {
  std::vector<std::string> doubts;
  const auto check = [&](const Notes& notes, const std::vector<std::string>& known, const std::string& place) {
    for (const auto& [key, value] : notes) {
      const std::string meant = nearest_word(key, known);
      if (4 * edit_distance(lower_case(key.substr(0, 64)), meant) <= meant.size() - 1)
        doubts.push_back(fmt::format("{}/{} is kept only as a note; is it meant to be '{}'?", place, key, meant));
    }
  };
  check(machine.notes, machine_keys(), "");
  for (const auto& [mechanism, link] : machine.links)
    check(link.notes, link_keys(), fmt::format("/links/{}", name_of(mechanism)));
  return doubts;
}

Machine read_machine(const std::filesystem::path& path) { return parse_machine(read_bytes(path), path.string()); }

std::string format_machine(const Machine& machine) {
  Json root{{"format", format_name}};
  if (!machine.name.empty()) root["name"] = machine.name;
  add_notes(machine.notes, root);
  const Machine unknown;
  const auto add_known = [&](const auto& figures) {
    for (const auto& [key, member] : figures) {
      if (machine.*member != unknown.*member) root[key] = machine.*member;
    }
  };
  add_known(counts);
  add_known(amounts);
  for (const auto& [key, member] : typical_keys) {
    if (machine.typical.*member != unknown.typical.*member) root["typical_values"][key] = machine.typical.*member;
  }

  root["links"] = Json::object();
  for (const auto& [mechanism, link] : machine.links) add_link(link, root["links"][std::string(name_of(mechanism))]);
  for (const auto& [kind, samples] : machine.compute) {
    for (const ComputeSample& sample : samples) {
      root["compute"][kind].push_back({{"busy_cores", sample.busy_cores},
                                       {"working_set_bytes", sample.working_set_bytes},
                                       {"seconds_per_unit", sample.seconds_per_unit}});
      if (sample.noise > 0) root["compute"][kind].back()["relative_noise"] = sample.noise;
    }
  }
  for (const auto& [operation, nodes, ranks_per_node, samples, noise] : machine.operations) {
    Json item{{"operation", operation}, {"nodes", nodes}, {"ranks_per_node", ranks_per_node}};
    if (noise > 0) item["relative_noise"] = noise;
    for (const auto& [bytes, seconds] : samples) item["samples"].push_back({bytes, seconds});
    root["mpi_operations"].push_back(item);
  }
  std::string text;
  append_indented(root, 0, text);
  return text + '\n';
}

void write_machine(const Machine& machine, const std::filesystem::path& path) {
  write_text(path, format_machine(machine));
}

}  // namespace halocline
