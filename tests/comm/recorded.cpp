// A plain MPI program for `halocline record`, which knows nothing of Halocline. Its argument names what it does.

#include <array>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include <Kokkos_Core.hpp>
#include <dlfcn.h>
#include <mpi.h>

namespace {

int rank = 0;
int size = 1;
long digest = 0;  // of all that MPI has returned

int after(int steps) { return (rank + size + steps) % size; }
void note(long value) { digest = (digest * 31 + value) % 1'000'003; }

/// Round the ring, in messages of 1, 2, 4, ... 128 ints.
void point_to_point() {
  const std::vector<int> out(128, rank + 1);
  std::vector<int> in(128);
  std::array<MPI_Request, 2> requests{};
  MPI_Status status;
  MPI_Comm world = MPI_COMM_WORLD;
  const auto send = [&](int count) { MPI_Isend(out.data(), count, MPI_INT, after(1), count, world, &requests[1]); };
  const auto finish = [&](int count) {
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    note(in[count - 1]);
    MPI_Barrier(world);
  };
  requests[0] = requests[1] = MPI_REQUEST_NULL;
  MPI_Sendrecv(out.data(), 1, MPI_INT, after(1), 1, in.data(), 128, MPI_INT, after(-1), 1, world, MPI_STATUS_IGNORE);
  finish(1);

  MPI_Irecv(in.data(), 128, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, requests.data());
  MPI_Ssend(out.data(), 2, MPI_INT, after(1), 2, world);
  MPI_Wait(requests.data(), &status);
  note(status.MPI_SOURCE + status.MPI_TAG);
  finish(2);

  send(4);
  MPI_Probe(MPI_ANY_SOURCE, 4, world, &status);
  MPI_Recv(in.data(), 4, MPI_INT, status.MPI_SOURCE, 4, world, MPI_STATUS_IGNORE);
  finish(4);

  send(8);
  MPI_Message matched = MPI_MESSAGE_NULL;
  MPI_Mprobe(after(-1), 8, world, &matched, MPI_STATUS_IGNORE);
  MPI_Mrecv(in.data(), 8, MPI_INT, &matched, MPI_STATUS_IGNORE);
  finish(8);

  MPI_Irecv(in.data(), 16, MPI_INT, after(-1), 16, world, requests.data());
  send(16);
  for (int done = 0; done == 0;) MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE);
  finish(16);

  MPI_Recv_init(in.data(), 32, MPI_INT, after(-1), 32, world, requests.data());
  MPI_Send_init(out.data(), 32, MPI_INT, after(1), 32, world, &requests[1]);
  for (int round = 0; round < 3; ++round) {
    MPI_Startall(2, requests.data());
    finish(32);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);

  MPI_Irecv(in.data(), 1, MPI_INT, after(-1), 99, world, requests.data());
  MPI_Cancel(requests.data());
  MPI_Send(out.data(), 64, MPI_INT, MPI_PROC_NULL, 0, world);
  finish(1);
}

/// One message of 128 ints round each half, by the half's own numbers, and six collectives.
void in_halves() {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  int member = 0;
  int members = 0;
  MPI_Comm_rank(half, &member);
  MPI_Comm_size(half, &members);
  std::vector<int> values(128, rank);
  MPI_Sendrecv_replace(values.data(), 128, MPI_INT, (member + 1) % members, 0, MPI_ANY_SOURCE, 0, half,
                       MPI_STATUS_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, values.data(), 2, MPI_INT, MPI_SUM, half);
  MPI_Bcast(&values[2], 1, MPI_INT, members - 1, half);
  MPI_Allgather(&rank, 1, MPI_INT, &values[3], 1, MPI_INT, half);
  MPI_Alltoall(&values[64], 1, MPI_INT, &values[96], 1, MPI_INT, half);
  MPI_Gather(&rank, 1, MPI_INT, &values[32], 1, MPI_INT, 0, half);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&rank, &values[63], 1, MPI_INT, MPI_MAX, half, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (const int value : values) note(value);
  MPI_Comm_free(&half);
}

/// Three ints from each rank to the first, and back; and a message each on two communicators of the same ranks, which
/// are received in the other order.
void odd_ones() {
  std::vector<int> values(3 * std::size_t(size), rank);
  const std::vector<int> counts(size, 3);
  std::vector<int> places(size);
  for (int peer = 0; peer < size; ++peer) places[peer] = 3 * peer;
  std::array<int, 3> own{rank, rank, rank};
  MPI_Gatherv(own.data(), 3, MPI_INT, values.data(), counts.data(), places.data(), MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatterv(values.data(), counts.data(), places.data(), MPI_INT, own.data(), 3, MPI_INT, 0, MPI_COMM_WORLD);

  std::array<MPI_Comm, 2> twins{};
  std::array<MPI_Request, 2> requests{};
  for (int i = 0; i < 2; ++i) MPI_Comm_idup(MPI_COMM_WORLD, &twins[i], &requests[i]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; ++i) MPI_Isend(own.data(), 1 + i, MPI_INT, after(1), 0, twins[i], &requests[i]);
  MPI_Recv(values.data(), 2, MPI_INT, after(-1), 0, twins[1], MPI_STATUS_IGNORE);
  MPI_Recv(values.data(), 2, MPI_INT, after(-1), 0, twins[0], MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

/// To the next rank under each kind of synchronisation: 1, 2, 4 and 8 ints.
void one_sided() {
  int* exposed = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(8 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  std::array<int, 8> own{rank};
  MPI_Win_fence(0, window);
  MPI_Put(own.data(), 1, MPI_INT, after(1), 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  note(*exposed);

  MPI_Group all = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  const auto only = [&](int member) {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group_incl(all, 1, &member, &group);
    return group;
  };
  MPI_Win_post(only(after(-1)), 0, window);
  MPI_Win_start(only(after(1)), 0, window);
  MPI_Accumulate(own.data(), 2, MPI_INT, after(1), 0, 2, MPI_INT, MPI_REPLACE, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Win_lock(MPI_LOCK_SHARED, after(1), 0, window);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Rget(own.data(), 4, MPI_INT, after(1), 0, 4, MPI_INT, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Get(own.data(), 8, MPI_INT, after(1), 0, 8, MPI_INT, window);
  MPI_Win_unlock(after(1), window);
  MPI_Win_free(&window);
}

/// Ten steps on a periodic grid of 7200 x 7200 bytes, with a neighbourhood collective for its faces.
void torus() {
  std::array<int, 2> blocks{};
  const std::array periodic{1, 1};
  MPI_Dims_create(size, 2, blocks.data());
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, blocks.data(), periodic.data(), 0, &grid);
  const std::array counts{7200 / blocks[1], 7200 / blocks[1], 7200 / blocks[0], 7200 / blocks[0]};
  const std::array places{0, 7200, 2 * 7200, 3 * 7200};
  const std::vector<char> out(std::size_t{4} * 7200);
  std::vector<char> in(out.size());
  for (int step = 0; step < 10; ++step) {
    MPI_Neighbor_alltoallv(out.data(), counts.data(), places.data(), MPI_CHAR, in.data(), counts.data(), places.data(),
                           MPI_CHAR, grid);
  }
}

/// Ten long messages round the ring from one request, all before the first is received.
void buffered() {
  constexpr int bytes = 100'000;
  std::vector<char> data(bytes);
  std::vector<char> buffer(std::size_t{20} * bytes);
  MPI_Buffer_attach(buffer.data(), static_cast<int>(buffer.size()));
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Bsend_init(data.data(), bytes, MPI_CHAR, after(1), 0, MPI_COMM_WORLD, &request);
  for (int i = 0; i < 10; ++i) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < 10; ++i) MPI_Recv(data.data(), bytes, MPI_CHAR, after(-1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  void* detached = nullptr;
  int length = 0;
  MPI_Buffer_detach(&detached, &length);
}

/// Those of MPI 4's calls that this library has. It prints how many messages, ints and collectives a rank has made.
void newer_calls() {
  std::array<int, 3> made{};
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  const std::array<int, 8> out{};
  std::array<int, 8> in{};
  std::array<MPI_Request, 2> requests{};
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Isendrecv(out.data(), 1, MPI_INT, after(1), 0, in.data(), 1, MPI_INT, after(-1), 0, world, requests.data());
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  MPI_Allreduce_init(out.data(), in.data(), 2, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, requests.data());
  for (int i = 0; i < 3; ++i) {
    MPI_Start(requests.data());
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  }
  MPI_Precv_init(in.data(), 2, 1, MPI_INT, after(-1), 0, world, MPI_INFO_NULL, requests.data());
  MPI_Psend_init(const_cast<int*>(out.data()), 2, 1, MPI_INT, after(1), 0, world, MPI_INFO_NULL, &requests[1]);
  for (MPI_Request& request : requests) MPI_Start(&request);
  MPI_Pready_range(0, 1, requests[1]);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  made = {2, 3, 3};
#endif
#if MPI_VERSION >= 4 && defined(MPICH)
  MPI_Sendrecv_c(out.data(), 4, MPI_INT, after(1), 0, in.data(), 4, MPI_INT, after(-1), 0, world, MPI_STATUS_IGNORE);
  const std::vector<MPI_Count> counts(size, 1);
  const std::vector<MPI_Aint> places(size, 0);
  MPI_Alltoallv_c(out.data(), counts.data(), places.data(), MPI_INT, in.data(), counts.data(), places.data(), MPI_INT,
                  world);
  made = {2 + size, 6 + size, 3};
#endif
  if (rank == 0) std::printf("%d %d %d\n", made[0], made[1], made[2]);
}

/// Each rank exchanges much with the one half a job away, and little with the next.
void far_partners() {
  std::vector<char> bytes(100'000);
  for (const auto& [steps, count] : {std::pair(size / 2, 100'000), std::pair(1, 10)}) {
    MPI_Sendrecv_replace(bytes.data(), count, MPI_CHAR, after(steps), 0, after(-steps), 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
}

/// Rank 0 computes, and may poll after each little step; rank 1 only polls until rank 0 is done.
void polls(bool worker_polls) {
  int message = 0;
  int found = 0;
  MPI_Request request = MPI_REQUEST_NULL;  // rank 0's stays so, since a real poll may give its core away
  if (rank == 1) MPI_Irecv(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  double value = size;
  for (int step = 0; rank == 0 ? step < 1'000'000 : found == 0; ++step) {
    for (int i = 0; rank == 0 && i < 80; ++i) value = value * 0.999 + 1;
    if (rank == 1 || worker_polls) MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  }
  note(static_cast<long>(value));
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void kernels(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::Profiling::pushRegion("solver");
  for (int round = 0; round < 3; ++round) {
    long sum = 0;
    Kokkos::parallel_reduce("triangle \"sum\"", 100, [](int i, long& partial) { partial += i; }, sum);
    note(sum);
  }
  Kokkos::Profiling::popRegion();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string what = argc > 1 ? argv[1] : "";
  if (what == "only-kokkos") {
    kernels(argc, argv);
    return 0;
  }
  if (what == "loads" && dlopen(argv[2], RTLD_NOW) == nullptr) return 3;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (what == "calls") {
    point_to_point();
    in_halves();
  }
  if (what == "odd") odd_ones();
  if (what == "one-sided") one_sided();
  if (what == "polls" || what == "one-polls") polls(what == "polls");
  if (what == "torus") torus();
  if (what == "buffered") buffered();
  if (what == "newer") newer_calls();
  if (what == "far") far_partners();
  if (what == "kokkos") kernels(argc, argv);
  if (what == "signal") std::raise(SIGKILL);
  for (int call = 0; what == "many" && call < 100'000; ++call) MPI_Barrier(MPI_COMM_SELF);
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  std::printf("rank %d on %s has %ld\n", rank, host.data(), digest);
  MPI_Finalize();
  return what == "fail" ? 7 : 0;
}
