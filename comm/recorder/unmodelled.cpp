// Calls that move data or wait in ways that the model does not know. They are timed and counted.

#include "intercept.hpp"

using halocline::recorder::unmodelled;

// Neighbourhood collectives
HALOCLINE_INTERCEPT(Neighbor_allgather, 7, unmodelled);
HALOCLINE_INTERCEPT(Neighbor_allgatherv, 8, unmodelled);
HALOCLINE_INTERCEPT(Neighbor_alltoall, 7, unmodelled);
HALOCLINE_INTERCEPT(Neighbor_alltoallv, 9, unmodelled);
HALOCLINE_INTERCEPT(Neighbor_alltoallw, 9, unmodelled);
HALOCLINE_INTERCEPT(Ineighbor_allgather, 8, unmodelled);
HALOCLINE_INTERCEPT(Ineighbor_allgatherv, 9, unmodelled);
HALOCLINE_INTERCEPT(Ineighbor_alltoall, 8, unmodelled);
HALOCLINE_INTERCEPT(Ineighbor_alltoallv, 10, unmodelled);
HALOCLINE_INTERCEPT(Ineighbor_alltoallw, 10, unmodelled);

// One-sided communication
HALOCLINE_INTERCEPT(Win_create, 6, unmodelled);
HALOCLINE_INTERCEPT(Win_create_dynamic, 3, unmodelled);
HALOCLINE_INTERCEPT(Win_allocate, 6, unmodelled);
HALOCLINE_INTERCEPT(Win_allocate_shared, 6, unmodelled);
HALOCLINE_INTERCEPT(Win_free, 1, unmodelled);
HALOCLINE_INTERCEPT(Put, 8, unmodelled);
HALOCLINE_INTERCEPT(Get, 8, unmodelled);
HALOCLINE_INTERCEPT(Accumulate, 9, unmodelled);
HALOCLINE_INTERCEPT(Get_accumulate, 12, unmodelled);
HALOCLINE_INTERCEPT(Fetch_and_op, 7, unmodelled);
HALOCLINE_INTERCEPT(Compare_and_swap, 7, unmodelled);
HALOCLINE_INTERCEPT(Rput, 9, unmodelled);
HALOCLINE_INTERCEPT(Rget, 9, unmodelled);
HALOCLINE_INTERCEPT(Raccumulate, 10, unmodelled);
HALOCLINE_INTERCEPT(Rget_accumulate, 13, unmodelled);
HALOCLINE_INTERCEPT(Win_fence, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_post, 3, unmodelled);
HALOCLINE_INTERCEPT(Win_start, 3, unmodelled);
HALOCLINE_INTERCEPT(Win_complete, 1, unmodelled);
HALOCLINE_INTERCEPT(Win_wait, 1, unmodelled);
HALOCLINE_INTERCEPT(Win_test, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_lock, 4, unmodelled);
HALOCLINE_INTERCEPT(Win_unlock, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_lock_all, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_unlock_all, 1, unmodelled);
HALOCLINE_INTERCEPT(Win_flush, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_flush_all, 1, unmodelled);
HALOCLINE_INTERCEPT(Win_flush_local, 2, unmodelled);
HALOCLINE_INTERCEPT(Win_flush_local_all, 1, unmodelled);

// Files
HALOCLINE_INTERCEPT(File_open, 5, unmodelled);
HALOCLINE_INTERCEPT(File_close, 1, unmodelled);
HALOCLINE_INTERCEPT(File_sync, 1, unmodelled);
HALOCLINE_INTERCEPT(File_set_view, 6, unmodelled);
HALOCLINE_INTERCEPT(File_read, 5, unmodelled);
HALOCLINE_INTERCEPT(File_read_all, 5, unmodelled);
HALOCLINE_INTERCEPT(File_read_at, 6, unmodelled);
HALOCLINE_INTERCEPT(File_read_at_all, 6, unmodelled);
HALOCLINE_INTERCEPT(File_read_ordered, 5, unmodelled);
HALOCLINE_INTERCEPT(File_read_shared, 5, unmodelled);
HALOCLINE_INTERCEPT(File_iread, 5, unmodelled);
HALOCLINE_INTERCEPT(File_iread_at, 6, unmodelled);
HALOCLINE_INTERCEPT(File_write, 5, unmodelled);
HALOCLINE_INTERCEPT(File_write_all, 5, unmodelled);
HALOCLINE_INTERCEPT(File_write_at, 6, unmodelled);
HALOCLINE_INTERCEPT(File_write_at_all, 6, unmodelled);
HALOCLINE_INTERCEPT(File_write_ordered, 5, unmodelled);
HALOCLINE_INTERCEPT(File_write_shared, 5, unmodelled);
HALOCLINE_INTERCEPT(File_iwrite, 5, unmodelled);
HALOCLINE_INTERCEPT(File_iwrite_at, 6, unmodelled);
HALOCLINE_INTERCEPT(File_read_all_end, 3, unmodelled);
HALOCLINE_INTERCEPT(File_read_at_all_end, 3, unmodelled);
HALOCLINE_INTERCEPT(File_read_ordered_end, 3, unmodelled);
HALOCLINE_INTERCEPT(File_write_all_end, 3, unmodelled);
HALOCLINE_INTERCEPT(File_write_at_all_end, 3, unmodelled);
HALOCLINE_INTERCEPT(File_write_ordered_end, 3, unmodelled);

HALOCLINE_INTERCEPT(Buffer_detach, 2, unmodelled);

// Other jobs
HALOCLINE_INTERCEPT(Comm_spawn, 8, unmodelled);
HALOCLINE_INTERCEPT(Comm_spawn_multiple, 9, unmodelled);
HALOCLINE_INTERCEPT(Comm_accept, 5, unmodelled);
HALOCLINE_INTERCEPT(Comm_connect, 5, unmodelled);

#if MPI_VERSION >= 4
HALOCLINE_INTERCEPT(Isendrecv, 12, unmodelled);
HALOCLINE_INTERCEPT(Isendrecv_replace, 9, unmodelled);
HALOCLINE_INTERCEPT(Psend_init, 9, unmodelled);
HALOCLINE_INTERCEPT(Precv_init, 9, unmodelled);
HALOCLINE_INTERCEPT(Barrier_init, 3, unmodelled);
HALOCLINE_INTERCEPT(Bcast_init, 7, unmodelled);
HALOCLINE_INTERCEPT(Allreduce_init, 8, unmodelled);
HALOCLINE_INTERCEPT(Alltoall_init, 9, unmodelled);
HALOCLINE_INTERCEPT(Alltoallv_init, 11, unmodelled);
#endif
#if MPI_VERSION >= 4 && defined(MPICH)
HALOCLINE_INTERCEPT(Send_c, 6, unmodelled);
HALOCLINE_INTERCEPT(Recv_c, 7, unmodelled);
HALOCLINE_INTERCEPT(Isend_c, 7, unmodelled);
HALOCLINE_INTERCEPT(Irecv_c, 7, unmodelled);
HALOCLINE_INTERCEPT(Bcast_c, 5, unmodelled);
HALOCLINE_INTERCEPT(Allreduce_c, 6, unmodelled);
#endif
