#include "make_field.hpp"

#include <halocline/base/pages.hpp>

void halocline::detail::ask_for_huge_pages(void* memory, std::size_t bytes) { prefer_huge_pages(memory, bytes); }
