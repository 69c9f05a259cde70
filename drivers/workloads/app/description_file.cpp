#include "description_file.hpp"

#include <filesystem>

#include <halocline/base/toml_entry.hpp>

#include "formats/app_keys.hpp"

namespace halocline::app {
namespace {

constexpr Index max_extent = 1'000'000'000'000;
constexpr Index max_halo_width = 1024;
constexpr Index max_levels = 40;
constexpr double max_collective_bytes = 0x1p36;
constexpr std::size_t max_phases = 1000;

double amount(const TomlEntry& entry, double most) {
  const double value = entry.number();
  if (value < 0 || value > most) entry.refuse(fmt::format("from 0 to {}, not {}", most, value));
  return value;
}

/// A number, or a formula in quotes. Cells can be counted only where the grid has them.
Formula formula(const TomlEntry& entry, const Description& app, double most = 1e18) {
  if (entry.node->is_number()) return amount(entry, most);
  if (!entry.node->is_string()) entry.refuse("a number, or a formula in quotes");
  Formula read;
  try {
    read = Formula(entry.text());
  } catch (const InputError& error) {
    entry.place.fail("{}", error.what());
  }
  if (read.counts_cells() && app.extents.empty())
    entry.place.fail("'{}' counts cells, but [grid] has no size", read.text());
  read.place = entry.place.str();
  return read;
}

Axes axes_named(const std::string& name, const TomlEntry& entry, const Description& app) {
  std::vector<std::string> names;
  for (Axes axes = 1; axes < 1U << app.dimensions(); ++axes) names.push_back(name_of_axes(axes));
  return 1 + entry.place.look_up(name, "a set of the grid's axes", names);
}

int choice(const TomlEntry& entry, const std::vector<std::string>& choices) {
  return entry.place.look_up(entry.text(), fmt::format("a choice of '{}'", entry.key), choices);
}

/// One value for all axes, or a list with one for each.
template <class T, class Read>
PerAxis<T> per_axis(const TomlEntry& entry, std::size_t axes, const Read& read) {
  if (!entry.node->is_array()) return read(entry);
  const std::vector<TomlEntry> items = entry.items();
  if (items.size() != axes)
    entry.refuse(fmt::format("one value, or a list with one for each of the grid's {} axes", axes));
  PerAxis<T> values;
  for (int axis = 0; axis < std::ssize(items); ++axis) values[axis] = read(items[axis]);
  return values;
}

void read_outline(const TomlEntry& entry, Description& app) {
  if (app.dimensions() > 0) entry.place.fail("[grid] takes a size or a shape, and not both");
  for (const TomlEntry& item : entry.items()) {
    entry.key == "size" ? app.extents.push_back(item.whole(1, max_extent)) : app.shape.push_back(amount(item, 1e12));
  }
  if (app.dimensions() == 0 || app.dimensions() > max_dimensions || std::ranges::count(app.shape, 0) > 0)
    entry.refuse(entry.key == "size" ? "a list of 1 to 3 numbers of cells" : "a list of 1 to 3 numbers above 0");
}

void read_grid(const TomlEntry& section, Description& app) {
  const std::vector<TomlEntry> entries = section.members("a table, [grid]");
  for (const TomlEntry& entry : entries) {
    entry.among("a key of [grid]",
                {"size", "shape", "periodic", "blocks", "most_blocks", "node_aware", "bytes_per_cell"});
    if (entry.key == "size" || entry.key == "shape") read_outline(entry, app);
  }
  if (app.dimensions() == 0) section.place.fail("[grid] has no size, such as size = [1024, 1024]");
  for (const TomlEntry& entry : entries) {
    if (app.extents.empty() ? entry.key == "blocks" || entry.key == "node_aware" || entry.key == "bytes_per_cell"
                            : entry.key == "most_blocks")
      entry.place.fail("'{}' does not go with a grid's {}", entry.key, app.extents.empty() ? "shape" : "size");
    if (entry.key == "periodic") app.periodic = per_axis<bool>(entry, app.dimensions(), std::mem_fn(&TomlEntry::flag));
    if (entry.key == "most_blocks") app.first_has_most = choice(entry, {"first", "last"}) == 0;
    if (entry.key == "node_aware") app.node_aware = entry.flag();
    if (entry.key == "bytes_per_cell") app.bytes_per_cell = amount(entry, 1e12);
    if (entry.key != "blocks") continue;
    for (const TomlEntry& item : entry.items()) app.blocks.push_back(item.whole(0, 1 << 22));
    if (app.blocks.size() != app.extents.size()) entry.refuse("a list with a number for each axis; 0 leaves one open");
  }
}

Evidence read_evidence(const TomlEntry& section) {
  Evidence evidence;
  for (const TomlEntry& entry : section.members("a table, [recorded]")) {
    entry.among("a key of [recorded]", {"ranks", "computation_error", "communication_error", "doubts"});
    if (entry.key == "ranks") evidence.ranks = static_cast<int>(entry.whole(1, 1 << 30));
    if (entry.key == "computation_error") evidence.computation_error = amount(entry, 20);
    if (entry.key == "communication_error") evidence.communication_error = amount(entry, 20);
    if (entry.key != "doubts") continue;
    for (const TomlEntry& item : entry.items()) evidence.doubts.push_back(item.text());
  }
  if (evidence.ranks == 0) section.place.fail("[recorded] has no ranks");
  return evidence;
}

Scattered read_scattered(const TomlEntry& section, const Description& app) {
  Scattered scattered;
  for (const TomlEntry& entry : section.members("a table, as in scattered.bytes = 800")) {
    entry.among("a key of scattered", {"peers", "distance", "bytes"});
    (entry.key == "peers"      ? scattered.peers
     : entry.key == "distance" ? scattered.distance
                               : scattered.bytes) = formula(entry, app);
  }
  return scattered;
}

void read_exchange_key(const TomlEntry& entry, const Description& app, Phase& phase) {
  const std::string& key = entry.key;
  const auto width = [](const TomlEntry& item) { return item.whole(0, max_halo_width); };
  if (key == "halo_width") phase.halo.width = per_axis<Index>(entry, app.dimensions(), width);
  if (key == "fields") phase.fields = entry.whole(1, 1'000'000);
  if (key == "field_bytes") phase.field_bytes = entry.whole(1, 1'000'000);
  if (key == "corners") phase.halo.corners = entry.flag();
  if (key == "exchange")
    phase.order = choice(entry, {"together", "shifts"}) == 0 ? HaloOrder::together : HaloOrder::shifts;
  if (key == "overlap") phase.overlaps = entry.flag();
  if (key == "polls") phase.polls = entry.flag();
  if (key == "scattered") phase.scattered = read_scattered(entry, app);
  if (key != "neighbours") return;
  for (const TomlEntry& member : entry.members("a table, as in neighbours.x = 800"))
    phase.neighbours[axes_named(member.key, member, app)] = formula(member, app);
}

void read_pass_key(const TomlEntry& entry, const Description& app, Phase& phase) {
  const std::string& key = entry.key;
  if (key == "seconds") phase.seconds = formula(entry, app);
  if (key == "seconds_per_cell") phase.seconds_per_cell = amount(entry, 1e6);
  if (key == "streamed_bytes_per_cell") phase.streamed_bytes_per_cell = amount(entry, 1e12);
  if (key == "stencil_fields") phase.stencil_fields = entry.whole(0, 1'000'000);
  if (key == "serial_fraction") phase.serial_fraction = amount(entry, 1);
  if (key == "imbalance") phase.imbalance = formula(entry, app);
}

void read_collective_key(const TomlEntry& entry, const Description& app, Phase& phase) {
  if (entry.key == "barrier" && entry.flag()) phase.collectives.push_back({op::Collective::Kind::barrier});
  if (entry.key == "along") phase.along = axes_named(entry.text(), entry, app);
  if (entry.key == "members") phase.members = formula(entry, app);
  for (const auto& [key, kind, of_messages] : drivers::collective_keys) {
    if (entry.key != key) continue;
    for (const TomlEntry& item : entry.items())
      phase.collectives.push_back({kind, formula(item, app, max_collective_bytes), of_messages});
  }
}

/// Refuses keys that would mean nothing beside the others.
void check_keys(const std::vector<TomlEntry>& entries, const Description& app, const Phase& phase) {
  const auto has = [&](std::string_view key) { return std::ranges::count(entries, key, &TomlEntry::key) > 0; };
  for (const TomlEntry& entry : entries) {
    const auto is = [&](auto... keys) { return ((entry.key == keys) || ...); };
    const bool stated = !phase.neighbours.empty() || phase.scattered;
    if (!has("halo_width") && (is("fields", "field_bytes", "corners") || (is("exchange", "overlap") && !stated)))
      entry.place.fail("'{}' describes an exchange, but this phase has no halo_width", entry.key);
    if (app.extents.empty() &&
        is("halo_width", "levels", "seconds_per_cell", "streamed_bytes_per_cell", "stencil_fields"))
      entry.place.fail("'{}' counts cells, but [grid] has no size", entry.key);
    if (is("along", "members") && phase.collectives.empty())
      entry.place.fail("'{}' describes the groups of collectives, but this phase has none", entry.key);
    if (is("members") && has("along")) entry.place.fail("'along' gives the members already");
    if (is("every") && phase.once) entry.place.fail("this phase happens once, outside the steps");
  }
}

Phase read_phase(const TomlEntry& section, const Description& app) {
  std::vector<std::string> keys{"name",
                                "repeat",
                                "every",
                                "once",
                                "levels",
                                "halo_width",
                                "fields",
                                "field_bytes",
                                "corners",
                                "neighbours",
                                "scattered",
                                "exchange",
                                "overlap",
                                "polls",
                                "seconds",
                                "seconds_per_cell",
                                "streamed_bytes_per_cell",
                                "stencil_fields",
                                "serial_fraction",
                                "imbalance",
                                "barrier",
                                "along",
                                "members"};
  for (const drivers::CollectiveKey& collective : drivers::collective_keys) keys.emplace_back(collective.key);
  Phase phase;
  const std::vector<TomlEntry> entries = section.members("a table, [[phase]]");
  for (const TomlEntry& entry : entries) {
    entry.among("a key of a phase", keys);
    if (entry.key == "repeat") phase.repeat = formula(entry, app, 1e12);
    if (entry.key == "every") phase.every = entry.whole(1, max_steps);
    if (entry.key == "once") phase.once = entry.flag();
    if (entry.key == "levels") phase.levels = static_cast<int>(entry.whole(1, max_levels));
    read_exchange_key(entry, app, phase);
    read_pass_key(entry, app, phase);
    read_collective_key(entry, app, phase);
  }
  check_keys(entries, app, phase);
  if (phase.overlaps && phase.order == HaloOrder::shifts)
    section.place.fail("shifts wait for each other, so this phase cannot overlap them with its computation");
  return phase;
}

void read_phases(const TomlEntry& list, Description& app) {
  for (const TomlEntry& section : list.items()) {
    if (app.phases.size() == max_phases) section.place.fail("a step may have at most {} phases", max_phases);
    app.phases.push_back(read_phase(section, app));
  }
}

}  // namespace

Description parse_description(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const std::vector<TomlEntry> entries = TomlEntry{"", &document, {path}}.members("");
  Description app{.name = std::filesystem::path(path).stem()};
  for (const TomlEntry& entry : entries) {
    entry.check_format(drivers::app_format);
    entry.among("a key of a program", {"format", "name", "command", "steps", "threaded", "transport", "memory_bytes",
                                       "waiting", "grid", "recorded", "phase"});
    if (entry.key == "name") app.name = entry.text();
    if (entry.key == "command") app.command = entry.text();
    if (entry.key == "steps") app.steps = entry.whole(1, max_steps);
    if (entry.key == "threaded") app.threaded = entry.flag();
    if (entry.key == "transport") app.transport = static_cast<Transport>(choice(entry, {"window", "message", "auto"}));
    if (entry.key == "grid") read_grid(entry, app);
    if (entry.key == "recorded") app.evidence = read_evidence(entry);
  }
  if (app.dimensions() == 0) Place{path}.fail("the description has no [grid], with a line such as size = [1024, 1024]");

  for (const TomlEntry& entry : entries) {  // after the grid, on which these depend
    if (entry.key == "memory_bytes") app.memory = formula(entry, app);
    if (entry.key == "waiting") app.waiting = formula(entry, app);
    if (entry.key == "phase") read_phases(entry, app);
  }
  if (app.phases.empty()) Place{path}.fail("the description has no [[phase]]");
  if (app.bytes_per_cell == 0 && !app.extents.empty()) {  // two copies of the largest set of fields
    for (const Phase& phase : app.phases)
      app.bytes_per_cell = std::max(app.bytes_per_cell, 2 * static_cast<double>(phase.fields * phase.field_bytes));
  }
  return app;
}

}  // namespace halocline::app
