// A task farm with a result type of your own, in which one task fails. Give it a folder to keep a trace in, for
// `halocline analyze`.

#include <iostream>
#include <optional>
#include <stdexcept>

#include <halocline/comm/runtime.hpp>
#include <halocline/comm/task_farm.hpp>
#include <halocline/comm/trace.hpp>

/// Plain values travel as they are; for other types, specialise halocline::Codec.
struct Primes {
  int count = 0;
  int largest = 0;
};

Primes primes_below(int limit) {
  if (limit < 0) throw std::invalid_argument("the limit is negative");
  Primes primes;
  for (int number = 2; number < limit; ++number) {
    int divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (divisor * divisor > number) primes = {primes.count + 1, number};
  }
  return primes;
}

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  std::optional<halocline::Trace> trace;
  if (argc > 1) trace.emplace(runtime.world(), argv[1]);

  const std::vector<int> limits{10, 1000, -1, 100'000, 100, 1'000'000, 10'000};
  halocline::TaskFarm farm(runtime.world());
  const auto outcomes = farm.run(
      limits, primes_below, {.policy = halocline::FarmPolicy::longest_first, .costs = {limits.begin(), limits.end()}});
  if (trace) trace->finish();
  if (runtime.world().rank() != 0) return 0;  // only the master has the outcomes

  for (std::size_t task = 0; task < limits.size(); ++task) {
    const auto& outcome = outcomes[task];
    std::cout << "below " << limits[task] << ", on rank " << outcome.rank << ": "
              << (outcome.result ? std::to_string(outcome.result->count) + " primes" : outcome.failure) << '\n';
  }
  return outcomes[5].result->count == 78'498 && !outcomes[2].result ? 0 : 1;
}
