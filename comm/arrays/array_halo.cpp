#include <cmath>
#include <limits>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/array_halo.hpp>
#include <halocline/comm/guest.hpp>

#include "backend/detail/kokkos.hpp"
#include "detail/typed.hpp"
#include "fields/detail/fill_walls.hpp"
#include "fields/detail/halo_plan.hpp"

namespace halocline {
namespace {

class CallingThread final : public detail::Workers {
 public:
  void fence() const override {}
  [[nodiscard]] int count() const override { return 1; }

 private:
  void dispatch(const std::string& /*label*/, Work work, const void* context) const override { work(context, 0); }
};

class KokkosThreads final : public detail::Workers {
 public:
  void fence() const override {}
  [[nodiscard]] int count() const override { return detail::kokkos::threads(); }

 private:
  void dispatch(const std::string& label, Work work, const void* context) const override {
    detail::kokkos::on_each_thread(label, work, context);
  }
};

template <class... Cells>
std::unique_ptr<detail::HaloPlan> plan_for(const Communicator& communicator, std::span<const StepArray> like,
                                           const HaloOptions& options, int threads, const Cells&... cells) {
  std::vector<detail::FieldRef> fields;
  for (const StepArray& array : like) fields.push_back(detail::refer_to_array(array));
  communicator.agree([&] {
    refuse_if(threads < 0, "a halo cannot have {} threads", threads);
    refuse_if(std::ranges::any_of(like, &StepArray::walls),
              "a plan keeps no boundary conditions: make it from the bare fields, and give those to each step");
  });
  if (communicator.all_reduce(std::int64_t{threads == 1 ? 0 : 1}, Reduction::max) == 0)
    return std::make_unique<detail::HaloPlan>(communicator, cells..., fields, std::make_unique<CallingThread>(),
                                              options);
  return std::make_unique<detail::HaloPlan>(guest::with_kokkos(communicator, threads), cells..., fields,
                                            std::make_unique<KokkosThreads>(), options);
}

bool lie_alike(const StepArray& a, const StepArray& b) {
  if (a.rank != b.rank || a.type.bytes != b.type.bytes || a.components_first != b.components_first ||
      a.walls != b.walls)
    return false;
  for (int axis = 0; axis < a.rank; ++axis) {
    if (a.extents[axis] != b.extents[axis] || a.stride_bytes[axis] != b.stride_bytes[axis]) return false;
  }
  return true;
}

/// Throws unless the elements can be worked on as numbers.
void check_numbers(const AnyArray& array, std::string_view work) {
  if (!array.type.is_number()) reject("{} cannot take {}", work, array.type.name());
  auto places = static_cast<Index>(reinterpret_cast<std::uintptr_t>(array.data));
  for (int axis = 0; axis < array.rank; ++axis) places |= array.stride_bytes[axis];
  const int alignment = array.type.bytes / (array.type.kind == ScalarType::Kind::complex ? 2 : 1);
  if ((places & (alignment - 1)) != 0) reject("{} needs elements that are aligned in memory", work);
}

detail::MoveRuns combiner_for(const StepArray& array, Reduction reduction) {
  refuse_if(array.walls != nullptr, "an accumulation takes no boundary conditions");
  check_numbers(array, "an accumulation");
  refuse_if(array.type.kind == ScalarType::Kind::complex && reduction != Reduction::sum,
            "complex numbers have no order, so they can only be summed");
  refuse_if(array.type.kind == ScalarType::Kind::logical && reduction == Reduction::sum,
            "logical values have no sum; their max is their 'or', and their min their 'and'");
  return detail::with_number(array.type, [=]<class T>(T) { return detail::combiner<T>(reduction); });
}

/// Throws unless integers of this type hold each boundary value.
template <class T>
void check_values(const Conditions& conditions, ScalarType type) {
  if constexpr (std::is_integral_v<T>) {
    for (int wall = 0; wall < 2 * max_dimensions; ++wall) {
      const Condition& condition = conditions[wall / 2][wall % 2];
      for (int i = 0; i < condition.count && condition.kind == Condition::Kind::value; ++i) {
        const double value = condition.numbers[i];
        if (value != std::floor(value) || value < static_cast<double>(std::numeric_limits<T>::min()) ||
            value >= static_cast<double>(std::numeric_limits<T>::max()) + 1)
          reject("a field of {} cannot hold the boundary value {}", type.name(), value);
      }
    }
  }
}

using FillArrayWall = void (*)(const detail::FieldRef&, const detail::HaloPlan::Walls&, const Wall&, const Conditions&);

template <class T>
void fill_array_wall(const detail::FieldRef& field, const detail::HaloPlan::Walls& found, const Wall& wall,
                     const Conditions& conditions) {
  detail::fill_wall_on_host(found.executor,
                            detail::FillWall<T, detail::NoFunctor>(field, found.place, wall, conditions, {}));
}

}  // namespace

struct ArrayHalo::Walled {
  std::size_t number;  // among the step's arrays
  detail::FieldRef field;
  const Conditions* conditions;
  WallNeeds needs;
  FillArrayWall fill;
};

ArrayHalo::ArrayHalo(const AnyGrid& grid, std::span<const StepArray> like, const HaloOptions& options, int threads)
    : plan_(plan_for(grid.communicator(), like, options, threads, grid.decomposition(), grid.halo_shape())) {
  walled_.reserve(like.size());
  last_.reserve(like.size());
}

ArrayHalo::ArrayHalo(const IndexLists& lists, std::span<const StepArray> like, const HaloOptions& options, int threads)
    : plan_(plan_for(lists.communicator(), like, options, threads, lists.neighbours(), lists.size())) {
  last_.reserve(like.size());
}

ArrayHalo::ArrayHalo(ArrayHalo&&) noexcept = default;
ArrayHalo::~ArrayHalo() = default;

void ArrayHalo::choose(std::span<const StepArray> arrays, std::optional<Reduction> reduction, const Depth* depth) {
  plan_->open(reduction, depth);
  walled_.clear();
  last_.clear();
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const StepArray& array = arrays[number];
    detail::FieldRef field = detail::refer_to_array(array);
    if (reduction) field.combine = combiner_for(array, *reduction);
    plan_->choose(field);
    if (array.walls == nullptr) continue;
    check_numbers(array, "a boundary condition");
    const int dimensions = plan_->dimensions();
    const WallNeeds needs =
        detail::needs_of(*array.walls, dimensions, {detail::components_in(field.layout, dimensions), true});
    plan_->check(needs);
    walled_.push_back(
        {number, field, array.walls, needs, detail::with_number(array.type, [&]<class T>(T) -> FillArrayWall {
           check_values<T>(*array.walls, array.type);
           return fill_array_wall<T>;
         })});
  }
  if (!reduction && depth == nullptr && walled_.empty()) last_.assign(arrays.begin(), arrays.end());
}

void ArrayHalo::start(std::span<const StepArray> arrays, std::optional<Reduction> reduction, const Depth* depth) {
  bool repeats = !in_flight_ && !reduction && depth == nullptr && !last_.empty() && arrays.size() == last_.size();
  for (std::size_t number = 0; repeats && number < arrays.size(); ++number) {
    repeats = lie_alike(arrays[number], last_[number]);
    plan_->move(number, static_cast<std::byte*>(arrays[number].data));
  }
  if (!repeats) choose(arrays, reduction, depth);
  plan_->begin(nullptr, nullptr);
  in_flight_ = true;
  if (!walled_.empty()) fill_walls(WallStage::own);
}

void ArrayHalo::progress() {
  if (in_flight_) plan_->advance();
}

void ArrayHalo::finish() {
  if (!std::exchange(in_flight_, false)) throw Error("a halo exchange was finished twice, or without a start");
  plan_->end(nullptr);
  if (!walled_.empty()) fill_walls(WallStage::after_exchange);
}

void ArrayHalo::fill_walls(WallStage stage) {
  for (const Walled& array : walled_) {
    const detail::HaloPlan::Walls found = plan_->walls(array.number, array.needs, stage);
    for (const Wall& wall : found.walls) array.fill(array.field, found, wall, *array.conditions);
  }
}

Traffic ArrayHalo::traffic() const { return plan_->traffic(); }
std::vector<Connection> ArrayHalo::connections() const { return plan_->connections(); }

}  // namespace halocline
