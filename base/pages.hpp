#pragma once

#include <cstddef>

namespace halocline {

/// Asks the system, before the memory is first touched, to back it with huge pages where whole ones fit. A stencil's
/// rows and planes lie many small pages apart, and would miss the TLB.
void prefer_huge_pages(void* memory, std::size_t bytes);

}  // namespace halocline
