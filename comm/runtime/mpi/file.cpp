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
void set_view(MPI_File file, const FileRegion& region, bool empty) {
  std::vector<Datatype> nested(region.extents.size());
  MPI_Datatype inner = MPI_BYTE;
  for (Index axis = std::ssize(nested) - 1, stride = region.element_bytes; axis >= 0 && !empty;
       stride *= region.extents[axis--]) {
    const auto count = static_cast<int>(region.counts[axis]);
    check(inner == MPI_BYTE ? MPI_Type_contiguous(count * region.element_bytes, inner, &nested[axis].type)
                            : MPI_Type_create_hvector(count, 1, stride, inner, &nested[axis].type),
          "MPI_Type_create_hvector");
    check(MPI_Type_commit(&nested[axis].type), "MPI_Type_commit");
    inner = nested[axis].type;
  }
  check(MPI_File_set_view(file, empty ? region.offset : region.offset_of(0), MPI_BYTE, inner, "native", MPI_INFO_NULL),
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

// ROMIO takes all before a colon for the name of a file system, and fails on every rank. A prefix such as "ufs:" would
// switch off its locks on NFS and its striping on Lustre, so the file gets another name.
std::shared_ptr<void> open_by_any_name(const std::string& path, const std::function<bool(const std::string&)>& open) {
  if (open(path) || path.find(':') == std::string::npos) return nullptr;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> alias(std::fopen(path.c_str(), "re"), std::fclose);
  open(alias ? fmt::format("/proc/self/fd/{}", fileno(alias.get())) : path);
  return alias;
}

struct File::Handle {
  MPI_File file = MPI_FILE_NULL;
  std::shared_ptr<void> alias;
  Release release;
};

File::File(const Comm& comm, const std::string& path, Access access) : handle_(std::make_unique<Handle>()) {
  const int mode = access == Access::read ? MPI_MODE_RDONLY : MPI_MODE_RDWR;
  int code = MPI_SUCCESS;
  handle_->alias = open_by_any_name(path, [&](const std::string& name) {
    code = MPI_File_open(comm.handle().comm, name.c_str(), mode, MPI_INFO_NULL, &handle_->file);
    return code == MPI_SUCCESS;
  });
  check(code, "MPI_File_open");
}

File::~File() {
  if (handle_->file != MPI_FILE_NULL && handle_->release.allowed()) MPI_File_close(&handle_->file);
}

void File::read(const FileRegion& region, Bytes data) {
  set_view(handle_->file, region, data.empty());
  MPI_Status status;
  check(MPI_File_read_all(handle_->file, data.data(), count_of(data), MPI_BYTE, &status), "MPI_File_read_all");
  check_count(status, data, "read");
}

void File::write(const FileRegion& region, ConstBytes data) {
  set_view(handle_->file, region, data.empty());
  MPI_Status status;
  check(MPI_File_write_all(handle_->file, data.data(), count_of(data), MPI_BYTE, &status), "MPI_File_write_all");
  check_count(status, data, "written");
}

void File::close() { check(MPI_File_close(&handle_->file), "MPI_File_close"); }

}  // namespace halocline::detail::mpi
