#include <cstdio>
#include <limits>

#include <fmt/format.h>

#include <halocline/mpi_models/error.hpp>

#include "handle.hpp"

namespace halocline::detail::mpi {
namespace {

class Datatype {
 public:
  Datatype() = default;
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype() {
    if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
  }

  MPI_Datatype type = MPI_DATATYPE_NULL;
};

/// Shows this rank only its region. Strides in bytes, unlike MPI's subarrays, serve extents past 2^31.
void set_view(MPI_File file, const FileRegion& region) {
  const Point counts = region.box.empty() ? Point{1, 1, 1} : region.box.extents();
  const Index row_bytes = region.extents[2] * region.element_bytes;
  Datatype plane;
  Datatype box;
  check(MPI_Type_create_hvector(static_cast<int>(counts[1]), static_cast<int>(counts[2] * region.element_bytes),
                                row_bytes, MPI_BYTE, &plane.type),
        "MPI_Type_create_hvector");
  check(MPI_Type_create_hvector(static_cast<int>(counts[0]), 1, region.extents[1] * row_bytes, plane.type, &box.type),
        "MPI_Type_create_hvector");
  check(MPI_Type_commit(&box.type), "MPI_Type_commit");
  const Index first = region.box.empty() ? 0 : ravel(region.box.lo, region.extents);
  check(MPI_File_set_view(file, region.offset + first * region.element_bytes, MPI_BYTE, box.type, "native",
                          MPI_INFO_NULL),
        "MPI_File_set_view");
}

int count_of(ConstBytes data) {
  if (data.size() > std::numeric_limits<int>::max())
    throw Error(fmt::format("one access to a file moves under 2 GiB a rank, not {} bytes", data.size()));
  return static_cast<int>(data.size());
}

void check_count(const MPI_Status& status, ConstBytes data, std::string_view verb) {
  int count = 0;
  if (!data.empty()) check(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
  if (count != count_of(data)) throw Error(fmt::format("only {} of {} bytes were {}", count, data.size(), verb));
}

}  // namespace

struct File::Handle {
  MPI_File file = MPI_FILE_NULL;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> alias{nullptr, std::fclose};
  Release release;
};

File::File(const Comm& comm, const std::string& path, Access access) : handle_(std::make_unique<Handle>()) {
  const int mode = access == Access::read ? MPI_MODE_RDONLY : MPI_MODE_RDWR;
  const auto open_as = [&](const std::string& name) {
    return MPI_File_open(comm.handle().comm, name.c_str(), mode, MPI_INFO_NULL, &handle_->file);
  };
  int code = open_as(path);
  // ROMIO takes all before a colon for the name of a file system, and fails on every rank. A prefix such as "ufs:"
  // would switch off its locks on NFS and its striping on Lustre, so the file gets another name.
  if (code != MPI_SUCCESS && path.find(':') != std::string::npos) {
    handle_->alias.reset(std::fopen(path.c_str(), "re"));
    code = open_as(handle_->alias ? fmt::format("/proc/self/fd/{}", fileno(handle_->alias.get())) : path);
  }
  check(code, "MPI_File_open");
}

File::~File() {
  if (handle_->file != MPI_FILE_NULL && handle_->release.allowed()) MPI_File_close(&handle_->file);
}

void File::read(const FileRegion& region, Bytes data) {
  set_view(handle_->file, region);
  MPI_Status status;
  check(MPI_File_read_all(handle_->file, data.data(), count_of(data), MPI_BYTE, &status), "MPI_File_read_all");
  check_count(status, data, "read");
}

void File::write(const FileRegion& region, ConstBytes data) {
  set_view(handle_->file, region);
  MPI_Status status;
  check(MPI_File_write_all(handle_->file, data.data(), count_of(data), MPI_BYTE, &status), "MPI_File_write_all");
  check_count(status, data, "written");
}

void File::close() { check(MPI_File_close(&handle_->file), "MPI_File_close"); }

}  // namespace halocline::detail::mpi
