#include <halocline/mpi_models/error.hpp>

#include "formats/trace_export.hpp"

namespace halocline::trace {

void write_otf2(const Recording&, const Timeline&, const std::filesystem::path&) {
  throw InputError("this build cannot write OTF2, because the library was not found; run ci/setup and build again");
}

}  // namespace halocline::trace
