#pragma once

namespace halocline::test {

/// How often the program has called operator new.
long allocations();

}  // namespace halocline::test
