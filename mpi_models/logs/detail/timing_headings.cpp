#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <halocline/base/tables/heading.hpp>
#include <halocline/base/tables/units.hpp>

#include "timing_table.hpp"

namespace halocline::logs {
namespace {

bool is_numbered(const std::string& cell) { return cell.find_first_of("0123456789") != std::string::npos; }

Heading without_number(std::string cell) {
  std::ranges::replace_if(cell, [](unsigned char c) { return std::isdigit(c) != 0; }, ' ');
  return Heading(cell);
}

/// The units that a heading names, alone or as the fields of a clock.
std::vector<double> units_in(const std::string& cell) {
  const Heading heading = without_number(cell);
  std::vector<double> units;
  for (const std::string& word : heading.words()) {
    if (const auto unit = word == "m" ? 60 : duration_unit(word)) {
      units.push_back(*unit);
      continue;
    }
    for (const auto& [field, seconds] : {std::pair("dd", 86400), {"hh", 3600}, {"mm", 60}, {"ss", 1}}) {
      if (word.find(field) != std::string::npos && word.find_first_not_of("dhms") == std::string::npos)
        units.push_back(seconds);
    }
  }
  if (cell.find("dd-") != std::string::npos || cell.find("DD-") != std::string::npos) std::erase(units, 86400);
  // Beside another unit and outside a clock, "min" is the minimum.
  if (units.size() > 1 && heading.has("min") && cell.find(':') == std::string::npos) std::erase(units, 60);
  return units;
}

}  // namespace

std::optional<Role> role_of(const std::string& text) {
  constexpr std::string_view ranks =
      "ranks rank nranks np procs nprocs nproc processes tasks ntasks mpi mpiprocs mpiranks p";
  constexpr std::string_view cores = "cores core ncores cpus ncpus alloccpus processors";
  constexpr std::string_view fill = "n no num nb number of count total used alloc mpi";
  const Heading heading(text);
  const auto is = [&](std::string_view nouns, std::string_view more = "") {
    return heading.is(nouns, fmt::format("{} {}", fill, more));
  };
  if (is("layout")) return Role::layout;
  if (is("nodes node nnodes")) return Role::nodes;
  if (is("ppn rpn") || (heading.has("node") && is(ranks, "per a node"))) return Role::ranks_per_node;
  if (is(ranks)) return Role::ranks;
  if (is("threads thread nthreads omp openmp", "open mp per a rank task process") ||
      (heading.has("task rank") && is(cores, "per a task rank"))) {
    return Role::threads;
  }
  if (heading.has("node") && is(cores, "per a node")) return Role::cores_per_node;
  if (is(cores)) return Role::cores;
  if (is("size", "problem")) return Role::size;
  return std::nullopt;
}

bool names_a_time(const std::string& text) {
  return without_number(text).is(
      is_numbered(text) ? "time t runtime walltime run repeat rep trial"
                        : "time t runtime walltime wallclock wall elapsed elapsedraw duration",
      "time run wall clock total median mean avg average measured in real raw loop execution "
      "solve to solution d dd hh m mm ss hhmm hhmmss mmss or",
      duration_unit);
}

std::vector<std::size_t> time_columns(const Table& table) {
  const std::vector<std::string>& names = table.header.cells;
  const auto columns_where = [&](const auto& holds) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (holds(names[column])) columns.push_back(column);
    }
    return columns;
  };
  const auto numbered = columns_where([](const auto& name) { return is_numbered(name) && names_a_time(name); });
  auto plain = columns_where([](const auto& name) { return !is_numbered(name) && names_a_time(name); });
  if (plain.empty()) plain = columns_where([](const auto& name) { return Heading(name).is("total sum overall", ""); });
  // Beside the time of a whole run, t1 and t2 are its phases, unless they say otherwise or that time is their mean.
  const auto says = [&](std::string_view words) {
    return [&names, words](std::size_t column) { return without_number(names[column]).has(words); };
  };
  const bool repeats = numbered.size() > 1 && (std::ranges::all_of(numbered, says("run repeat rep trial")) ||
                                               std::ranges::all_of(plain, says("mean median avg average min")));
  if (repeats || plain.empty()) return numbered;
  if (plain.size() > 1) {
    table.fail(table.header, plain[1],
               fmt::format("'{}' could be meant just as well; name one with --time-column", names[plain[0]]));
  }
  return plain;
}

TimeUnit time_unit_of(const Table& table, std::size_t column, const std::string& given) {
  const std::string& name = table.header.cells[column];
  const std::vector<double> units = units_in(name);
  const std::optional<double> wanted = duration_unit(given);
  if (units.empty() || (units.size() > 1 && std::ranges::count(units, 1) > 0)) return {wanted.value_or(1)};
  const bool maybe_minimum = units.size() == 1 && units[0] == 60 && Heading(name).has("min");
  if (maybe_minimum && !wanted && name.find_first_of("([/") == std::string::npos)
    table.fail(table.header, column, "'min' could be minutes or the minimum; give --time-unit min or s");
  if (wanted && wanted != units[0] && !maybe_minimum)
    table.fail(table.header, column, "this unit is not that of --time-unit");
  return {wanted.value_or(units[0]), units.size() > 1};
}

}  // namespace halocline::logs
