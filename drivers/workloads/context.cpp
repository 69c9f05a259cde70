#include "workloads/context.hpp"

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/array_file.hpp>
#include <halocline/comm/output.hpp>
#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "report/text.hpp"

namespace halocline::drivers {

void Context::note(std::string_view text) const {
  if (speaks() && !quiet) print_error_line(std::string(text));
}

void Context::warn(std::string_view text) const { note(fmt::format("halocline: warning: {}", text)); }

void Context::warn_if_oversubscribed() const {
  for (const BindingWarning& warning : check_bindings(world->topology().nodes)) {
    if (warning.oversubscribed) warn(warning.message);
  }
}

void Context::do_on_root(const std::function<void()>& work) const {
  if (world == nullptr) return work();
  world->agree([&] {
    if (speaks()) work();
  });
}

Machine Context::read_machine(const std::string& path) const {
  Machine machine = parse_machine(from_root([&] { return read_text(path); }), path);
  for (const auto& [mechanism, link] : machine.links) {
    if (const double seconds = link.one_way.seconds(1024); seconds > 0.5) {
      warn("{}: 1 KiB takes {} on '{}'; beta and tau are in seconds", path, format_seconds(seconds),
           name_of(mechanism));
    }
  }
  for (const std::string& doubt : misspelt_keys(machine)) warn("{}: {}", path, doubt);
  return machine;
}

NpyHeader Context::read_npy_header(const std::string& path, NpyTypes types) const {
  return parse_npy_header(from_root([&] { return read_bytes(path, inspect_npy(path, types).data_offset); }), path,
                          types);
}

void Context::check_room(const std::string& path, double bytes) const {
  if (!path.empty()) do_on_root([&] { check_writable(path, bytes); });
}

void Context::check_room_for_array(const std::string& path, const std::vector<std::int64_t>& shape) const {
  if (path.empty()) return;
  check_room(path, NpyHeader{.shape = shape}.data_bytes());
  check_array_writable(*world, path);
}

void Context::show_plan(const std::string& description) const { note(trim(gather_lines(*world, description))); }

Communicator emulate_nodes(const Communicator& world, std::string_view request) {
  std::vector<int> counts;
  for (const std::string_view piece : split_at(request, request.find('+') == std::string_view::npos ? ',' : '+')) {
    const auto count = parse_integer(piece);
    if (!count || *count < 1 || *count > world.size()) {
      reject(
          "--emulate-nodes takes a number of nodes, or the ranks of each as in 3,1; '{}' does "
          "not fit a job of {} rank(s)",
          request, world.size());
    }
    counts.push_back(static_cast<int>(*count));
  }
  if (counts.size() == 1) {
    const int nodes = counts[0];
    counts.resize(nodes);
    for (int node = 0; node < nodes; ++node) {
      counts[node] = static_cast<int>(even_cut(world.size(), nodes, node + 1) - even_cut(world.size(), nodes, node));
    }
  }
  return world.with_emulated_nodes(counts);
}

}  // namespace halocline::drivers
