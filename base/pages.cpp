#include <memory>

#include <sys/mman.h>

#include <halocline/base/pages.hpp>

namespace halocline {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);  // only advice, so a refusal is no error
}

}  // namespace halocline
