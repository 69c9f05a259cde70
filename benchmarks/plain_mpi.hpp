#pragma once

// What the halo benchmarks share: a face between two ranks, hand-written ways to exchange it, and a timed loop.

#include <algorithm>
#include <array>
#include <vector>

#include <mpi.h>

#include <halocline/mpi_models/box.hpp>

#include "harness.hpp"

namespace halocline::benchmarks {

/// The cells of a rank's field that its neighbour needs, and those that the neighbour fills: runs, a stride apart.
struct Face {
  double* own;
  double* ghost;
  Index runs;
  Index run_cells;
  Index stride;

  [[nodiscard]] Index cells() const { return runs * run_cells; }
  [[nodiscard]] bool contiguous() const { return runs == 1 || stride == run_cells; }

  /// Calls visit(offset in the field, offset among the face's cells).
  template <class Visit>
  void for_each(Visit visit) const {
    if (run_cells == 1) {
      for (Index run = 0; run < runs; ++run) visit(run * stride, run);
      return;
    }
    for (Index run = 0; run < runs; ++run) {
      for (Index i = 0; i < run_cells; ++i) visit(run * stride + i, run * run_cells + i);
    }
  }
};

class PlainMpi {
 public:
  explicit PlainMpi(const Face& face) : face_(face), out_(face.cells()), in_(face.cells()) {
    if (!face.contiguous()) {
      MPI_Type_vector(static_cast<int>(face.runs), static_cast<int>(face.run_cells), static_cast<int>(face.stride),
                      MPI_DOUBLE, &type_);
      MPI_Type_commit(&type_);
    }
    MPI_Recv_init(face.ghost, count_, type_, peer_, 0, MPI_COMM_WORLD, persistent_.data());
    MPI_Send_init(face.own, count_, type_, peer_, 0, MPI_COMM_WORLD, &persistent_[1]);
  }
  PlainMpi(const PlainMpi&) = delete;
  PlainMpi& operator=(const PlainMpi&) = delete;
  ~PlainMpi() {
    for (MPI_Request& request : persistent_) MPI_Request_free(&request);
    if (!face_.contiguous()) MPI_Type_free(&type_);
  }

  /// In place.
  void isend() const { trade(face_.own, face_.ghost, count_, type_); }

  /// In place.
  void persistent() {
    MPI_Startall(2, persistent_.data());
    MPI_Waitall(2, persistent_.data(), MPI_STATUSES_IGNORE);
  }

  /// Through buffers.
  void packed() {
    face_.for_each([own = face_.own, out = out_.data()](Index at, Index cell) { out[cell] = own[at]; });
    trade(out_.data(), in_.data(), static_cast<int>(face_.cells()), MPI_DOUBLE);
    face_.for_each([ghost = face_.ghost, in = in_.data()](Index at, Index cell) { ghost[at] = in[cell]; });
  }

 private:
  void trade(const double* from, double* to, int count, MPI_Datatype type) const {
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(to, count, type, peer_, 0, MPI_COMM_WORLD, requests.data());
    MPI_Isend(from, count, type, peer_, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }

  Face face_;
  std::vector<double> out_;
  std::vector<double> in_;
  int count_ = face_.contiguous() ? static_cast<int>(face_.cells()) : 1;
  int peer_ = 1 - world().rank();
  MPI_Datatype type_ = MPI_DOUBLE;
  std::array<MPI_Request, 2> persistent_{};
};

/// Makes contenders of ways to exchange a face.
class Stepper {
 public:
  /// `latency_bytes` take about as long to move as an empty step takes; it sets the steps in a turn.
  Stepper(const Face& face, Index latency_bytes)
      : face_(face), steps_(smoke() ? 2 : 10 + 1'000'000 / (8 * face.cells() + latency_bytes)) {}

  /// The result rewrites the face and exchanges it, again and again, and returns the seconds for one step.
  template <class Exchange>
  [[nodiscard]] std::function<double()> timed(Exchange exchange) const {
    return [this, exchange] {
      const auto take = [&](Index count) {
        for (Index step = 0; step < count; ++step) {
          face_.for_each([own = face_.own, value = ++value_](Index at, Index /*cell*/) { own[at] = value; });
          exchange();
        }
      };
      take(4);
      const Stopwatch watch;
      take(steps_);
      const double seconds = watch.seconds();
      const Index last = (face_.runs - 1) * face_.stride + face_.run_cells - 1;
      if (face_.ghost[0] != value_ || face_.ghost[last] != value_) throw Error("a ghost has the wrong value");
      return seconds / static_cast<double>(steps_);
    };
  }

 private:
  Face face_;
  Index steps_;
  mutable double value_ = 0;
};

}  // namespace halocline::benchmarks
