#pragma once

#include <memory>

#include <sys/mman.h>

namespace halocline {

/// Asks the system, before the memory is first touched, to back it with huge pages where whole ones fit. A stencil's
/// rows and planes lie many small pages apart, and would miss the TLB.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);  // only advice, so a refusal is no error
}

}  // namespace halocline
