#pragma once

// The arguments of a Halo's calls: fields, lists of them, a Depth and an execution space instance.

#include <span>
#include <type_traits>

#include <halocline/comm/field.hpp>
#include <halocline/comm/halo_options.hpp>

#include "executor_of.hpp"

namespace halocline::detail {

template <class T>
concept HaloArgument = HaloFields<std::remove_cvref_t<T>> || ExecutionSpace<std::remove_cvref_t<T>> ||
                       std::is_same_v<std::remove_cvref_t<T>, Depth>;

template <class T>
struct ArgumentTraits {
  using Kept = T;      ///< As an exchange in flight has it.
  using Space = void;  ///< The execution space that it calls for.
  using Scalar = char;
  static constexpr bool bounded = false;
};

template <HaloField Field>
struct ArgumentTraits<Field> {
  using Kept = Field;
  using Space = typename ViewOf<Field>::execution_space;
  using Scalar = typename ViewOf<Field>::value_type;
  static constexpr bool bounded = Unwrap<Field>::bounded;
};

template <HaloFieldList List>
struct ArgumentTraits<List> : ArgumentTraits<typename List::value_type> {
  using Kept = List;
};

template <ExecutionSpace Instance>
struct ArgumentTraits<Instance> : ArgumentTraits<Depth> {
  using Kept = ExecutorOf<Instance>;
  using Space = Instance;
};

template <template <class> class Of, class Instance>
  requires std::is_base_of_v<Executor, Of<Instance>>
struct ArgumentTraits<Of<Instance>> : ArgumentTraits<Instance> {};

template <class T>
struct Keep : std::type_identity<typename ArgumentTraits<std::remove_cvref_t<T>>::Kept> {};

/// To copy the caller's list would allocate.
template <FieldArray List>
struct Keep<List&> : std::type_identity<std::span<const typename List::value_type>> {};

template <class T>
using Kept = typename Keep<T>::type;

/// The first that is not void, or else the host's.
template <class... Spaces>
struct FirstSpace : std::type_identity<Kokkos::DefaultHostExecutionSpace> {};

template <class First, class... More>
struct FirstSpace<First, More...>
    : std::conditional_t<std::is_void_v<First>, FirstSpace<More...>, std::type_identity<First>> {};

template <class... Arguments>
using SpaceFor = typename FirstSpace<typename ArgumentTraits<std::remove_cvref_t<Arguments>>::Space...>::type;

template <class Space, class Other>
concept Suits = std::is_void_v<Other> || std::is_same_v<Space, Other> || (HostExecution<Space> && HostExecution<Other>);

template <class... Arguments>
concept InOnePlace =
    (Suits<SpaceFor<Arguments...>, typename ArgumentTraits<std::remove_cvref_t<Arguments>>::Space> && ...);

/// Calls visit(field, the number of its argument) for each.
template <class Visit, class... Arguments>
void for_each_field(const Visit& visit, const Arguments&... arguments) {
  int number = 0;
  [[maybe_unused]] const auto visit_all = [&]<class Argument>(const Argument& argument) {
    if constexpr (HaloField<Argument>) {
      visit(argument, number);
    } else if constexpr (FieldArray<Argument>) {
      for (const auto& field : argument) visit(field, number);
    } else if constexpr (HaloFieldList<Argument>) {
      for (const auto& field : argument.fields) visit(typename Argument::value_type{field, argument.boundary}, number);
    }
    ++number;
  };
  (visit_all(arguments), ...);
}

/// The last of the arguments that is a T, or null.
template <class T, class... Arguments>
const T* find_argument(const Arguments&... arguments) {
  const T* found = nullptr;
  [[maybe_unused]] const auto look = [&]<class Argument>([[maybe_unused]] const Argument& argument) {
    if constexpr (std::is_base_of_v<T, Argument>) found = &argument;
  };
  (look(arguments), ...);
  return found;
}

/// For the length of a call: the argument itself, but an Executor for an instance.
template <class Argument>
decltype(auto) lend(const Argument& argument) {
  if constexpr (ExecutionSpace<Argument>) {
    return ExecutorOf<Argument>(argument);
  } else {
    return (argument);
  }
}

}  // namespace halocline::detail
