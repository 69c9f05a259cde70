#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<long> count = 0;
std::atomic<long> total_bytes = 0;

}  // namespace

long halocline::test::allocations() { return count; }
long halocline::test::allocated_bytes() { return total_bytes; }

void* operator new(std::size_t bytes) {
  ++count;
  total_bytes += static_cast<long>(bytes);
  if (void* const memory = std::malloc(bytes + 1)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
