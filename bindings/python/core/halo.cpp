// Plans and their steps.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "buffers.hpp"

namespace halocline::python {
namespace {

/// The choice whose place in `names` is that of `name`.
template <class Choice>
Choice choose(std::string_view name, std::initializer_list<std::string_view> names, std::string_view kind) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) reject("'{}' is not {}; give one of {}", name, kind, joined(names, ", "));
  return static_cast<Choice>(found - names.begin());
}

Reduction reduction_named(std::string_view name) {
  return choose<Reduction>(name, {"min", "max", "sum"}, "a reduction");
}

using WallSetting = std::tuple<int, int, std::string, std::vector<double>>;  // axis, side, kind and numbers

Conditions conditions_from(const std::vector<WallSetting>& settings) {
  Conditions conditions;
  for (const auto& [axis, side, name, numbers] : settings) {
    const auto kind = choose<Condition::Kind>(name, {"none", "value", "mirror", "zero_gradient"}, "a condition");
    const bool has_numbers = kind == Condition::Kind::value || kind == Condition::Kind::mirror;
    conditions.at(axis).at(side) = has_numbers ? Condition::with(kind, numbers) : Condition{kind};
  }
  return conditions;
}

/// Without any, nobody gains if the interpreter is unlocked, and that would be a quarter of a small step.
bool has_other_threads() {
  PyThreadState* const own = PyThreadState_Get();
  return PyInterpreterState_ThreadHead(PyThreadState_GetInterpreter(own)) != own || PyThreadState_Next(own) != nullptr;
}

class PythonHalo {
 public:
  template <class Cells>
  PythonHalo(const Cells& cells, const nb::tuple& like, std::string_view transport, bool shifts,
             const std::optional<std::string>& machine, int threads) {
    HaloOptions options{.order = shifts ? HaloOrder::shifts : HaloOrder::together};
    convert_together(cells.communicator(), [&] {
      options.transport = choose<Transport>(transport, {"window", "message", "auto"}, "a transport");
      if (machine) options.machine = parse_machine(*machine, "the machine");
      buffers_.add_all(like, Buffers::Access::read);
    });
    if constexpr (std::is_same_v<Cells, AnyGrid>) dimensions_ = cells.dimensions();
    unlocked([&] { plan_.emplace(cells, buffers_.arrays(), options, threads); });
    buffers_.clear();
  }

  void run(const nb::tuple& fields, std::optional<Reduction> reduction, nb::handle depth, bool finishes) {
    if (in_flight_ || busy_) throw Error("a halo exchange was started twice without a finish");
    const std::optional<Depth> layers = depth.is_none() ? std::nullopt : std::optional(depth_from(depth));
    try {
      buffers_.add_all(fields, Buffers::Access::write);
      unlocked([&] {
        plan_->start(buffers_.arrays(), reduction, layers ? &*layers : nullptr);
        if (finishes) plan_->finish();
      });
    } catch (...) {
      buffers_.clear();
      throw;
    }
    in_flight_ = !finishes;
    if (finishes) buffers_.clear();
  }

  void progress() {
    unlocked([&] { plan_->progress(); });
  }

  void finish() {
    unlocked([&] { plan_->finish(); });
    in_flight_ = false;
    buffers_.clear();
  }

  [[nodiscard]] bool in_flight() const { return in_flight_; }
  [[nodiscard]] const ArrayHalo& plan() const { return *plan_; }

 private:
  template <class Work>
  void unlocked(const Work& work) {
    if (std::exchange(busy_, true)) throw Error("another thread is using this halo");
    const std::unique_ptr<bool, void (*)(bool*)> done(&busy_, [](bool* busy) { *busy = false; });
    std::optional<nb::gil_scoped_release> release;
    if (has_other_threads()) release.emplace();
    work();
  }

  [[nodiscard]] Depth depth_from(nb::handle depth) const {
    if (Index all = 0; nb::try_cast(depth, all)) return Depth(all);
    std::vector<Index> each;
    refuse_if(!nb::try_cast(depth, each) || std::ssize(each) != dimensions_,
              "a depth is an integer, or one for each axis of a grid");
    each.resize(max_dimensions);
    return {each[0], each[1], each[2]};
  }

  Buffers buffers_;  // which outlast a plan that is in flight
  std::optional<ArrayHalo> plan_;
  int dimensions_ = 0;
  bool in_flight_ = false;
  bool busy_ = false;
};

struct Pending {
  nb::object owner;

  [[nodiscard]] PythonHalo& halo() const { return *nb::inst_ptr<PythonHalo>(owner); }
};

Pending start_step(PythonHalo& halo, const nb::tuple& fields, std::optional<Reduction> reduction, nb::handle depth) {
  halo.run(fields, reduction, depth, false);
  return {nb::find(halo)};
}

nb::list list_connections(const PythonHalo& halo) {
  nb::list all;
  for (const auto& [peer, mechanism, send_bytes, receive_bytes, reason] : halo.plan().connections())
    all.append(nb::make_tuple(peer, name_of(mechanism), send_bytes, receive_bytes, reason));
  return all;
}

nb::dict count_traffic(const PythonHalo& halo) {
  nb::dict all;
  const Traffic traffic = halo.plan().traffic();
  for (const Mechanism mechanism : all_mechanisms) {
    const auto& [messages, bytes] = traffic[mechanism];
    if (messages > 0) all[nb::cast(name_of(mechanism))] = nb::make_tuple(messages, bytes);
  }
  return all;
}

}  // namespace

void bind_halo(nb::module_& module) {
  nb::class_<Field>(module, "Field", "An array, with what components_first and with_boundary have said of it.")
      .def("__init__", [](Field* self, const nb::object& array) { new (self) Field{array}; })
      .def_ro("array", &Field::array)
      .def("with_components_first", [](const Field& self) { return Field{self.array, true, self.walls}; })
      .def("with_walls", [](const Field& self, const std::vector<WallSetting>& settings) {
        return Field{self.array, self.components_first, conditions_from(settings)};
      });

  nb::class_<Pending>(module, "Pending", "A step in flight. As a context, it finishes at the end of its block.")
      .def(
          "progress", [](const Pending& self) { self.halo().progress(); }, "Lets messages move. Never waits.")
      .def(
          "finish", [](const Pending& self) { self.halo().finish(); }, "Waits for the neighbours.")
      .def("__enter__", [](const nb::object& self) { return self; })
      .def("__exit__", [](const Pending& self, const nb::args& /*error*/) {
        if (self.halo().in_flight()) self.halo().finish();
      });

  using Machine = const std::optional<std::string>&;
  nb::class_<PythonHalo>(module, "Halo")
      .def(nb::init<const AnyGrid&, const nb::tuple&, std::string_view, bool, Machine, int>(), "cells"_a, "like"_a,
           "transport"_a, "shifts"_a, "machine"_a.none(), "threads"_a)
      .def(nb::init<const IndexLists&, const nb::tuple&, std::string_view, bool, Machine, int>(), "cells"_a, "like"_a,
           "transport"_a, "shifts"_a, "machine"_a.none(), "threads"_a)
      .def(
          "exchange",
          [](PythonHalo& self, const nb::args& fields, nb::handle depth) {
            self.run(fields, std::nullopt, depth, true);
          },
          "fields"_a, "depth"_a = nb::none(), "Fills the ghosts with their owners' values, in place.")
      .def(
          "accumulate",
          [](PythonHalo& self, std::string_view reduction, const nb::args& fields, nb::handle depth) {
            self.run(fields, reduction_named(reduction), depth, true);
          },
          "reduction"_a, "fields"_a, "depth"_a = nb::none(),
          "Combines each ghost into its owner by 'sum', 'min' or 'max'.")
      .def(
          "start",
          [](PythonHalo& self, const nb::args& fields, nb::handle depth) {
            return start_step(self, fields, std::nullopt, depth);
          },
          "fields"_a, "depth"_a = nb::none(),
          "Starts an exchange. Until its finish, read only own cells, and write nothing.")
      .def(
          "start_accumulate",
          [](PythonHalo& self, std::string_view reduction, const nb::args& fields, nb::handle depth) {
            return start_step(self, fields, reduction_named(reduction), depth);
          },
          "reduction"_a, "fields"_a, "depth"_a = nb::none(),
          "Starts an accumulation. Until its finish, write no ghosts.")
      .def(
          "describe", [](const PythonHalo& self) { return describe(self.plan().connections()); },
          "A line for each neighbour: how it is reached, and why.")
      .def("_connections", list_connections)
      .def("_traffic", count_traffic);
}

}  // namespace halocline::python
