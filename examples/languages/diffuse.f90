! Diffusion round a cylinder, as in diffuse.cpp.
!
!     mpif90 diffuse.f90 $(pkg-config --cflags --libs halocline) -o diffuse && mpirun -np 2 ./diffuse u.h5
program diffuse
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocline
  implicit none
  integer, parameter :: nx = 60, ny = 45, steps = 40
  type(halocline_grid) :: grid
  type(halocline_halo) :: halo
  real(real64), allocatable :: u(:, :), whole(:, :)
  real(real64) :: total
  integer :: lo(2), hi(2), step, wrong, rank
  character(4096) :: path

  call MPI_Init()
  call halocline_grid_create(grid, MPI_COMM_WORLD, [nx, ny], periodic=[.true., .false.])
  call halocline_grid_bounds(grid, lo, hi)
  call start(u, lo, hi)
  call halocline_halo_create(halo, grid, u)
  do step = 1, steps
    call halocline_exchange(halo, u)
    call take_step(u, lo, hi)
  end do
  total = halocline_sum(MPI_COMM_WORLD, u(lo(1):hi(1), lo(2):hi(2)))
  call get_command_argument(1, path)
  if (path /= '') call halocline_write_fields(grid, path, 'u', u)

  call start(whole, [1, 1], [nx, ny])
  do step = 1, steps
    whole([0, nx + 1], :) = whole([nx, 1], :)
    call take_step(whole, [1, 1], [nx, ny])
  end do
  wrong = count(u(lo(1):hi(1), lo(2):hi(2)) /= whole(lo(1):hi(1), lo(2):hi(2)))
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) print '(a, es22.16, a, i0, a)', 'total ', total, ', ', wrong, ' cells wrong'

  call halocline_free(halo)
  call halocline_free(grid)
  call MPI_Finalize()
  if (wrong /= 0) stop 1

contains

  ! For the cells lo:hi, with one layer of ghosts.
  subroutine start(u, lo, hi)
    real(real64), allocatable, intent(out) :: u(:, :)
    integer, intent(in) :: lo(2), hi(2)
    integer :: i, j
    allocate (u(lo(1) - 1:hi(1) + 1, lo(2) - 1:hi(2) + 1), source=0.0_real64)
    do concurrent(i=lo(1):hi(1), j=lo(2):hi(2))
      u(i, j) = real(mod(7*i + 13*j, 101), real64)/101
    end do
  end subroutine

  subroutine take_step(u, lo, hi)
    integer, intent(in) :: lo(2), hi(2)
    real(real64), intent(inout) :: u(lo(1) - 1:, lo(2) - 1:)
    associate (a => lo(1), b => hi(1), c => lo(2), d => hi(2))
      u(a:b, c:d) = (((u(a - 1:b - 1, c:d) + u(a + 1:b + 1, c:d)) + (u(a:b, c - 1:d - 1) + u(a:b, c + 1:d + 1))) &
                     + u(a:b, c:d))/5
    end associate
  end subroutine
end program
