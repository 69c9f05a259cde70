#pragma once

// For the files whose names end in on_device.cpp, which hold all of the program's device code. The tests compile them
// again, for a space of their own.

#include <Kokkos_Core.hpp>

namespace halocline::drivers {

#ifdef HALOCLINE_DEVICE_SPACE
using DeviceSpace = HALOCLINE_DEVICE_SPACE;
#else
using DeviceSpace = Kokkos::DefaultExecutionSpace;
#endif

}  // namespace halocline::drivers
