#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<long> total_calls = 0;
std::atomic<long> total_bytes = 0;

}  // namespace

long halocline::test::allocations() { return total_calls; }
long halocline::test::allocated_bytes() { return total_bytes; }

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++total_calls;
  total_bytes += static_cast<long>(bytes);
  return std::malloc(bytes + 1);
}

void* operator new(std::size_t bytes) {
  if (void* const memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, const std::nothrow_t& /*tag*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
