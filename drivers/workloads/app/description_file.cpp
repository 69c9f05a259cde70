#include "description_file.hpp"

#include <filesystem>

#include "formats/toml_entry.hpp"

namespace halocline::app {
namespace {

using drivers::parse_toml;
using drivers::TomlEntry;

constexpr std::string_view format_name = "halocline-app/1";
constexpr Index max_extent = 1'000'000'000'000;
constexpr Index max_halo_width = 1024;
constexpr Index max_collective_bytes = Index{1} << 36;
constexpr std::size_t max_phases = 1000;

double amount(const TomlEntry& entry, double most) {
  const double value = entry.number();
  if (value < 0 || value > most) entry.refuse(fmt::format("from 0 to {}, not {}", most, value));
  return value;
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

void read_grid(const TomlEntry& section, Description& app) {
  const std::vector<TomlEntry> entries = section.members("a table, [grid]");
  for (const TomlEntry& entry : entries) {
    entry.among("a key of [grid]", {"size", "periodic", "blocks", "node_aware", "bytes_per_cell"});
    if (entry.key != "size") continue;
    for (const TomlEntry& item : entry.items()) app.extents.push_back(item.whole(1, max_extent));
    if (app.extents.empty() || app.extents.size() > max_dimensions) entry.refuse("a list of 1 to 3 numbers of cells");
  }
  if (app.extents.empty()) section.place.fail("[grid] has no size, such as size = [1024, 1024]");
  for (const TomlEntry& entry : entries) {
    if (entry.key == "periodic")
      app.periodic = per_axis<bool>(entry, app.extents.size(), std::mem_fn(&TomlEntry::flag));
    if (entry.key == "node_aware") app.node_aware = entry.flag();
    if (entry.key == "bytes_per_cell") app.bytes_per_cell = amount(entry, 1e12);
    if (entry.key != "blocks") continue;
    for (const TomlEntry& item : entry.items()) app.blocks.push_back(item.whole(0, 1 << 22));
    if (app.blocks.size() != app.extents.size()) entry.refuse("a list with a number for each axis; 0 leaves one open");
  }
}

/// Returns whether the key is one that means nothing without a halo.
bool read_exchange_key(const TomlEntry& entry, Phase& phase) {
  if (entry.key == "fields") {
    phase.fields = entry.whole(1, 1'000'000);
  } else if (entry.key == "field_bytes") {
    phase.field_bytes = entry.whole(1, 1'000'000);
  } else if (entry.key == "corners") {
    phase.halo.corners = entry.flag();
  } else if (entry.key == "exchange") {
    phase.order = choice(entry, {"together", "shifts"}) == 0 ? HaloOrder::together : HaloOrder::shifts;
  } else if (entry.key == "overlap") {
    phase.overlaps = entry.flag();
  } else {
    return false;
  }
  return true;
}

void read_collective_key(const TomlEntry& entry, Phase& phase) {
  using enum op::Collective::Kind;
  if (entry.key == "barrier" && entry.flag()) phase.collectives.push_back({.kind = barrier});
  for (const auto& [key, kind] : {std::pair("allreduce", all_reduce), {"broadcast", broadcast}, {"gather", gather}}) {
    if (entry.key != key) continue;
    for (const TomlEntry& item : entry.items())
      phase.collectives.push_back({.kind = kind, .bytes = item.whole(0, max_collective_bytes)});
  }
}

Phase read_phase(const TomlEntry& section, std::size_t axes) {
  const auto width = [](const TomlEntry& item) { return item.whole(0, max_halo_width); };
  Phase phase;
  const TomlEntry* about_halo = nullptr;
  const std::vector<TomlEntry> entries = section.members("a table, [[phase]]");
  for (const TomlEntry& entry : entries) {
    entry.among("a key of a phase",
                {"name", "repeat", "every", "halo_width", "fields", "field_bytes", "corners", "exchange", "overlap",
                 "polls", "seconds_per_cell", "streamed_bytes_per_cell", "stencil_fields", "serial_fraction",
                 "allreduce", "broadcast", "gather", "barrier"});
    const std::string& key = entry.key;
    if (key == "repeat") phase.repeat = entry.whole(1, 1'000'000);
    if (key == "every") phase.every = entry.whole(1, max_steps);
    if (key == "halo_width") phase.halo.width = per_axis<Index>(entry, axes, width);
    if (key == "polls") phase.polls = entry.flag();
    if (key == "seconds_per_cell") phase.seconds_per_cell = amount(entry, 1e6);
    if (key == "streamed_bytes_per_cell") phase.streamed_bytes_per_cell = amount(entry, 1e12);
    if (key == "stencil_fields") phase.stencil_fields = entry.whole(0, 1'000'000);
    if (key == "serial_fraction") phase.serial_fraction = amount(entry, 1);
    if (read_exchange_key(entry, phase)) about_halo = &entry;
    read_collective_key(entry, phase);
  }
  if (about_halo != nullptr && std::ranges::count(entries, "halo_width", &TomlEntry::key) == 0)
    about_halo->place.fail("'{}' describes an exchange, but this phase has no halo_width", about_halo->key);
  if (phase.overlaps && phase.order == HaloOrder::shifts)
    section.place.fail("shifts wait for each other, so this phase cannot overlap them with its computation");
  return phase;
}

}  // namespace

Description parse_description(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const std::vector<TomlEntry> entries = TomlEntry{"", &document, {path}}.members("");
  Description app{.name = std::filesystem::path(path).stem()};
  for (const TomlEntry& entry : entries) {
    entry.check_format(format_name);
    entry.among("a key of a program", {"format", "name", "command", "steps", "threaded", "transport", "grid", "phase"});
    if (entry.key == "name") app.name = entry.text();
    if (entry.key == "command") app.command = entry.text();
    if (entry.key == "steps") app.steps = entry.whole(1, max_steps);
    if (entry.key == "threaded") app.threaded = entry.flag();
    if (entry.key == "transport") app.transport = static_cast<Transport>(choice(entry, {"window", "message", "auto"}));
    if (entry.key == "grid") read_grid(entry, app);
  }
  if (app.extents.empty()) Place{path}.fail("the description has no [grid], with a line such as size = [1024, 1024]");

  if (const auto phases = std::ranges::find(entries, "phase", &TomlEntry::key); phases != entries.end()) {
    for (const TomlEntry& section : phases->items()) {
      if (app.phases.size() == max_phases) section.place.fail("a step may have at most {} phases", max_phases);
      app.phases.push_back(read_phase(section, app.extents.size()));
    }
  }
  if (app.phases.empty()) Place{path}.fail("the description has no [[phase]]");
  if (app.bytes_per_cell == 0) {  // two copies of the largest set of fields
    for (const Phase& phase : app.phases)
      app.bytes_per_cell = std::max(app.bytes_per_cell, 2 * static_cast<double>(phase.fields * phase.field_bytes));
  }
  return app;
}

}  // namespace halocline::app
