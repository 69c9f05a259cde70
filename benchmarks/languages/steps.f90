! The same memory as C's, so the axes are the other way round.
module steps
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use halocline
  implicit none
  type(halocline_halo) :: halo
  real(c_double), pointer, contiguous :: u(:, :)

  interface
    subroutine rewrite(face, cells, stride, step) bind(C)
      import
      type(c_ptr), value :: face
      integer(c_long), value :: cells, stride, step
    end subroutine
  end interface

contains

  subroutine plan_in_fortran(rows, columns, axis, memory) bind(C)
    integer(c_long), value :: rows, columns
    integer(c_int), value :: axis
    type(c_ptr), value :: memory
    type(halocline_grid) :: grid
    integer :: lo(2), hi(2)
    call halocline_grid_create(grid, MPI_COMM_WORLD, [columns, rows], blocks=[1 + axis, 2 - axis])
    call halocline_grid_bounds(grid, padded_lo=lo, padded_hi=hi)
    call c_f_pointer(memory, u, hi - lo + 1)
    call halocline_halo_create(halo, grid, u)
    call halocline_free(grid)
  end subroutine

  subroutine steps_in_fortran(count, face, cells, stride) bind(C)
    integer(c_long), value :: count, cells, stride
    type(c_ptr), value :: face
    integer(c_long) :: step
    do step = 1, count
      call rewrite(face, cells, stride, step)
      call halocline_exchange(halo, u)
    end do
  end subroutine

  subroutine free_in_fortran() bind(C)
    call halocline_free(halo)
  end subroutine
end module
