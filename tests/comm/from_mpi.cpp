#include <halocline/comm/from_mpi.hpp>

#include "support/grid_check.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

TEST(FromMpi, KeepsTheUsersRanksAndOrderAndOutlivesTheirCommunicator) {
  const int rank = world().rank();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  const Communicator ours = from_mpi(half);
  MPI_Comm_free(&half);
  EXPECT_EQ(ours.rank(), (world().size() - 1 - rank) / 2);
  const Grid<2> grid(ours, {9, 7 + rank % 2}, {.corners = true, .periodic = true});
  EXPECT_EQ(GridCheck(grid).exchange({}, grid.make_field<double>("u")), 0);
}

TEST(FromMpi, TheUsersWildcardReceiveCatchesNothingOfOurs) {
  int mail = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&mail, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const Grid<1> grid(from_mpi(MPI_COMM_WORLD), {20}, {.periodic = true});
  EXPECT_EQ(GridCheck(grid).exchange({.transport = Transport::message}, grid.make_field<int>("u")), 0);
  const int own = 42;
  MPI_Send(&own, 1, MPI_INT, world().rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(mail, own);
}

TEST(FromMpi, RefusesTheNullCommunicator) {
  EXPECT_THAT(message_of([] { from_mpi(MPI_COMM_NULL); }), testing::HasSubstr("MPI_COMM_NULL"));
}

}  // namespace
}  // namespace halocline::test
