#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "detail/communicator_state.hpp"
#include "detail/failure.hpp"

namespace halocline {
namespace {

template <class T>
T reduced(const detail::mpi::Comm& comm, T value, Reduction reduction) {
  comm.all_reduce(std::span(&value, 1), reduction);
  return value;
}

/// Turns a double's bits into an integer of the same order, and back.
std::int64_t reorder(std::int64_t bits) { return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits; }

}  // namespace

Communicator::Communicator(std::shared_ptr<const detail::CommunicatorState> state) : state_(std::move(state)) {}

int Communicator::rank() const { return state_->all.rank(); }
int Communicator::size() const { return state_->all.size(); }
const Topology& Communicator::topology() const { return state_->topology; }

Communicator Communicator::split(int colour) const {
  return detail::survey(state_->all.split(colour), state_->threads, state_->emulated_node);
}

Communicator Communicator::with_emulated_nodes(std::span<const int> ranks_per_node) const {
  if (std::reduce(ranks_per_node.begin(), ranks_per_node.end(), std::int64_t{0}) != size() ||
      std::ranges::min(ranks_per_node) < 1)
    reject("cannot emulate nodes of {} ranks in a job of {}", fmt::join(ranks_per_node, "+"), size());
  int node = 0;
  for (int end = ranks_per_node[0]; end <= rank(); end += ranks_per_node[node]) ++node;
  return detail::survey(state_->all.duplicate(), state_->threads, node);
}

void Communicator::barrier() const { state_->all.barrier(); }
void Communicator::sleeping_barrier() const { state_->all.sleeping_barrier(); }

std::string Communicator::broadcast(std::string text, int root) const {
  std::uint64_t length = text.size();
  state_->all.broadcast(std::as_writable_bytes(std::span(&length, 1)), root);
  text.resize(length);
  state_->all.broadcast(std::as_writable_bytes(std::span(text)), root);
  return text;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  return state_->all.all_gather(text);
}

double Communicator::all_reduce(double value, Reduction reduction) const {
  if (reduction == Reduction::sum) return reduced(state_->all, value, reduction);
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (std::isnan(value)) value = reduction == Reduction::min ? -nan : nan;  // beyond the infinities
  value = std::bit_cast<double>(reorder(all_reduce(reorder(std::bit_cast<std::int64_t>(value)), reduction)));
  return std::isnan(value) ? nan : value;
}

std::int64_t Communicator::all_reduce(std::int64_t value, Reduction reduction) const {
  return reduced(state_->all, value, reduction);
}

std::uint64_t Communicator::all_reduce(std::uint64_t value, Reduction reduction) const {
  return reduced(state_->all, value, reduction);
}

double Communicator::sum(ExactSum terms) const {
  add_up(std::span(&terms, 1));
  return terms.value();
}

void Communicator::add_up(std::span<ExactSum> sums) const {
  if (size() == 1) return;
  std::vector<std::int64_t> all;
  for (ExactSum& sum : sums) sum.combine([&](auto words) { all.insert(all.end(), words.begin(), words.end()); });
  state_->all.all_reduce(all, Reduction::sum);
  std::span<const std::int64_t> rest = all;
  for (ExactSum& sum : sums) {
    sum.combine([&](auto words) {
      std::ranges::copy(rest.first(words.size()), words.begin());
      rest = rest.subspan(words.size());
    });
  }
}

void Communicator::add_up(std::span<std::uint64_t> sums) const { state_->all.all_reduce(sums, Reduction::sum); }

Traffic Communicator::total(const Traffic& traffic) const {
  Traffic sum;
  for (const Mechanism mechanism : all_mechanisms) {
    std::array counts{traffic[mechanism].messages, traffic[mechanism].bytes};
    state_->all.all_reduce(counts, Reduction::sum);
    sum[mechanism] = {.messages = counts[0], .bytes = counts[1]};
  }
  return sum;
}

void Communicator::agree(const std::function<void()>& work) const {
  constexpr char bad_input = 'i';
  constexpr char failed = 'f';
  std::string failure;
  try {
    work();
  } catch (const InputError& error) {
    failure = bad_input + std::string(error.what());
  } catch (const std::exception& error) {
    failure = failed + std::string(error.what());
  }
  const int first =
      failure.empty() ? state_->all.least(size()) : state_->all.least(rank(), detail::answer_waiting_peers);
  if (first == size()) return;
  barrier();  // so that no rank turns away a peer that has gone on
  failure = broadcast(failure, first);
  if (failure[0] == bad_input) throw InputError(failure.substr(1));
  throw AgreedError(failure.substr(1));
}

std::string Communicator::on_root(const std::function<std::string()>& work) const {
  std::string result;
  agree([&] {
    if (rank() == 0) result = work();
  });
  return broadcast(std::move(result));
}

Machine read_machine(const Communicator& communicator, const std::filesystem::path& path) {
  return parse_machine(communicator.on_root([&] { return read_bytes(path); }), path.string());
}

}  // namespace halocline
