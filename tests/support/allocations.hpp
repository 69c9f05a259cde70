#pragma once

namespace halocline::test {

/// How often the program has called operator new.
long allocations();
/// How much it has asked for in all.
long allocated_bytes();

}  // namespace halocline::test
