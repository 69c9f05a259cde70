! The module, with the integer communicators of mpi. The example has those of mpi_f08.
program fortran
  use, intrinsic :: iso_fortran_env
  use mpi
  use halocline
  use assumed_size
  implicit none
  integer, parameter :: nx = 7, ny = 9
  type(halocline_grid) :: grid
  type(halocline_halo) :: halo
  integer :: rank, ranks, ierr, lo(2), hi(2), mx, my, failures = 0
  integer, allocatable :: before(:, :), after(:, :)  ! numbers of the cells, and 0 in ghosts that are not filled
  character(300) :: message

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  call get_environment_variable('HALOCLINE_EXPECTED_RANKS', message)
  call check(ranks == total_of(message), 'the launcher')

  call halocline_grid_create(grid, MPI_COMM_WORLD, [nx, ny], halo_width=2, periodic=[.true., .false.], corners=.true.)
  call halocline_grid_bounds(grid, lo, hi)
  mx = hi(1) - lo(1) + 1
  my = hi(2) - lo(2) + 1
  call number_cells()
  call every_kind()
  call sections_are_not_copied()
  call components_and_walls()
  call own_blocks_and_accumulation()
  call index_lists()
  call files()
  call errors()
  call halocline_free(grid)

  call MPI_Allreduce(MPI_IN_PLACE, failures, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  call MPI_Finalize(ierr)
  if (failures > 0) stop 1

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    failures = failures + 1
    write (error_unit, '(a, i0, 4a)') 'rank ', rank, ' failed: ', what, '; last message: ', trim(message)
  end subroutine

  ! Of digits with + between.
  integer function total_of(text)
    character(*), intent(in) :: text
    integer :: i
    total_of = sum([(index('123456789', text(i:i)), i=1, len_trim(text))])
  end function

  subroutine number_cells()
    integer :: i, j
    allocate (before(-1:mx + 2, -1:my + 2), after(-1:mx + 2, -1:my + 2), source=0)
    do j = max(-1, 2 - lo(2)), min(my + 2, ny + 1 - lo(2))
      do i = -1, mx + 2
        after(i, j) = modulo(lo(1) + i - 2, nx) + 1 + 10*(lo(2) + j - 1)
      end do
    end do
    before(1:mx, 1:my) = after(1:mx, 1:my)
  end subroutine

  subroutine every_kind()
    integer(int8), target :: i1(-1:mx + 2, -1:my + 2)
    integer(int16) :: i2(-1:mx + 2, -1:my + 2)
    integer(int64) :: i8(-1:mx + 2, -1:my + 2)
    real(real32) :: r4(-1:mx + 2, -1:my + 2)
    real(real64) :: r8(-1:mx + 2, -1:my + 2)
    real(real128) :: r16(-1:mx + 2, -1:my + 2)
    complex(real32) :: c4(-1:mx + 2, -1:my + 2)
    complex(real64) :: c8(-1:mx + 2, -1:my + 2)
    logical :: odd(-1:mx + 2, -1:my + 2)
    i1 = int(before, int8); i2 = int(before, int16); i8 = before; odd = mod(before, 2) == 1
    r4 = real(before); r8 = before; r16 = before; c4 = cmplx(0, before); c8 = cmplx(before, -before, real64)
    call halocline_halo_create(halo, grid, i2, i8, r4, r8, r16, c4, c8, odd, fields=[halocline_field(i1)])
    call halocline_exchange(halo, r8, i2)
    call halocline_exchange(halo, i8, r4, r16, c4, c8, odd, fields=[halocline_field(i1)])
    call check(all(i1 == after) .and. all(i2 == after) .and. all(i8 == after), 'integers')
    call check(all(r4 == after) .and. all(r8 == after) .and. all(r16 == after), 'reals')
    call check(all(c4%im == after) .and. all(c8 == cmplx(after, -after, real64)), 'complex numbers')
    call check(all(odd .eqv. mod(after, 2) == 1), 'logicals')
    call check(halocline_sum(MPI_COMM_WORLD, r4(1:mx, 1:my)) == ny*nx*(nx + 1)/2 + 10*nx*ny*(ny + 1)/2, 'a sum')
    call check(halocline_sum(MPI_COMM_WORLD, 2) == 2*ranks, 'a sum of scalars')
    call halocline_free(halo)
  end subroutine

  ! A copy would be gone by the finish, and the ghosts that other ranks send would be lost.
  subroutine sections_are_not_copied()
    type cell
      real(real64) :: density
      integer :: mark
    end type
    integer, asynchronous :: q(3, -1:mx + 2, -1:my + 2), wide(-3:mx + 4, 2*my + 8), planes(mx + 4, 2, my + 4)
    type(cell), allocatable :: cells(:, :)
    q = -5; q(2, :, :) = before
    wide = -5; wide(mx + 2:-1:-1, ::2) = before
    planes = -5; planes(:, 2, :) = before
    call halocline_halo_create(halo, grid, q(2:2, :, :), components_first=.true., transport=HALOCLINE_MESSAGE)
    call halocline_start(halo, q(2:2, :, :))
    call halocline_finish(halo)
    call check(all(q(2, :, :) == after) .and. all(q(1:3:2, :, :) == -5), 'one of the leading components')
    call halocline_free(halo)

    call halocline_halo_create(halo, grid, wide(mx + 2:-1:-1, ::2), planes(:, 2, :))
    call halocline_start(halo, wide(mx + 2:-1:-1, ::2), planes(:, 2, :))
    call halocline_progress(halo)
    call halocline_finish(halo)
    call check(all(wide(mx + 2:-1:-1, ::2) == after) .and. count(wide /= -5) == size(after), 'a reversed section')
    call check(all(planes(:, 2, :) == after) .and. all(planes(:, 1, :) == -5), 'a plane')

    allocate (cells(mx + 4, my + 4), source=cell(1, 2))
    call halocline_exchange(halo, cells(:, :)%mark, stat=ierr, errmsg=message)
    call check(ierr == HALOCLINE_BAD_INPUT .and. index(message, 'gaps') > 0, 'a part of a derived type')
    call check(halocline_sum(MPI_COMM_SELF, [cells(:, 1)%mark]) == 2*(mx + 4), 'a copy of such a part')
    call halocline_free(halo)
  end subroutine

  subroutine components_and_walls()
    real(real64) :: v(2, -1:mx + 2, -1:my + 2)
    type(halocline_boundary) :: walls
    v(1, :, :) = before; v(2, :, :) = before
    call halocline_halo_create(halo, grid, v, components_first=.true.)
    call halocline_exchange(halo, v, depth=[1, 0])
    call check(all(v(2, 0:mx + 1, 1:my) == after(0:mx + 1, 1:my)) .and. all(v(2, -1, :) == 0), 'a depth')
    call halocline_boundary_set(walls, HALOCLINE_MIRROR, [1, -1])
    call halocline_boundary_set(walls, HALOCLINE_VALUE, 0.5, axis=2, side=HALOCLINE_UPPER)
    call halocline_exchange(halo, v, boundary=walls)
    call check(all(v(1, :, 1:my) == after(:, 1:my)), 'leading components')
    if (lo(2) == 1) call check(all(v(1, :, -1) == after(:, 2)) .and. all(v(2, :, 0) == -after(:, 1)), 'a mirror')
    if (hi(2) == ny) call check(all(v(:, :, my + 1:) == 0.5), 'a value')
    call halocline_describe(halo, message)
    call check(index(message, 'rank') > 0, 'a description')
    call halocline_free(walls)
    call halocline_free(halo)
  end subroutine

  ! Ranks in reverse, with three cells each, and nodes between them.
  subroutine own_blocks_and_accumulation()
    type(halocline_grid) :: line
    integer(int64) :: first, from, to
    complex(real64) :: z(0:4), nodes(0:5)
    first = 3*(ranks - 1 - rank) + 1
    call halocline_grid_from_own_block(line, MPI_COMM_WORLD, first, first + 2, periodic=.true.)
    call halocline_grid_bounds(line, padded_lo=from, padded_hi=to, staggered=.true.)
    call check(from == first - 1 .and. to == first + 4, 'staggered bounds')
    z = (1, 2); nodes = (1, 0)
    call halocline_halo_create(halo, line, z, nodes)
    call halocline_accumulate(halo, HALOCLINE_REDUCE_SUM, z, nodes)
    call check(all(z(1:3) == [2, 1, 2]*(1, 2)) .and. all(nodes(1:3) == 2), 'an accumulation')
    call halocline_accumulate(halo, HALOCLINE_REDUCE_MAX, z, stat=ierr, errmsg=message)
    call check(ierr == HALOCLINE_BAD_INPUT .and. index(message, 'no order') > 0, 'the greatest complex number')
    call halocline_free(halo)
    call halocline_free(line)
  end subroutine

  subroutine index_lists()
    type(halocline_index_map) :: map
    real, asynchronous :: x(3, 3)
    integer :: next
    next = mod(rank + 1, ranks)
    call halocline_index_map_create(map, MPI_COMM_WORLD, [10*rank, 10*rank + 1], [10_int64*next + 1])
    call check(halocline_index_map_find(map, 10*rank + 1) == 2, 'a local index')
    call check(halocline_index_map_find(map, -1) == 0, 'an id that is absent')
    x = real(rank); x(:, 3) = -1
    call halocline_halo_create(halo, map, x, components_first=.true.)
    call halocline_exchange(halo, x)
    call check(all(x(:, 3) == next), 'index lists')
    x(:, 3) = -1
    call halocline_start_accumulate(halo, HALOCLINE_REDUCE_MIN, x)
    call halocline_finish(halo)
    call check(all(x(:, 1) == rank) .and. all(x(:, 2) == -1), 'the least')
    call halocline_free(halo)
    call halocline_free(map)
  end subroutine

  subroutine files()
    type(halocline_grid) :: rows
    real(real64), allocatable :: u(:, :)
    logical, allocatable :: odd(:, :)
    real(real64) :: time, spacing(2)
    integer :: a(2), b(2), step, i, j
    character(64) :: stem
    call get_environment_variable('HALOCLINE_EXPECTED_RANKS', stem)
    stem = 'fortran-'//trim(stem)
    call halocline_grid_create(rows, MPI_COMM_WORLD, [nx, ny], halo_width=0, blocks=[ranks, 1])
    call halocline_grid_bounds(rows, a, b)
    allocate (u(a(1):b(1), a(2):b(2)), odd(a(1):b(1), a(2):b(2)))
    call halocline_write_fields(grid, trim(stem)//'.npy', '', before)
    call halocline_read_fields(rows, trim(stem)//'.npy  ', '', u)
    call check(all([((u(i, j) == i + 10*j, i=a(1), b(1)), j=1, ny)]), 'a .npy file')
#if HALOCLINE_HAS_HDF5
    u = 0
    call halocline_write_fields(grid, trim(stem)//'.h5', 'n, odd', before, mod(before, 2) == 1, &
                                step=12, time=0.5, spacing=3)
    call halocline_read_fields(rows, trim(stem)//'.h5', ['odd', 'n  '], odd, u, step=step, time=time, spacing=spacing)
    call check(all([((u(i, j) == i + 10*j .and. (odd(i, j) .eqv. mod(i, 2) == 1), i=a(1), b(1)), j=1, ny)]), 'HDF5')
    call check(step == 12 .and. time == 0.5 .and. all(spacing == 3), 'a stamp')
#else
    call halocline_read_fields(rows, 'u.h5', 'odd', odd, step=step, time=time, spacing=spacing, stat=ierr)
    call check(ierr == HALOCLINE_BAD_INPUT, 'no HDF5')
#endif
    call halocline_free(rows)
  end subroutine

  subroutine errors()
    type(halocline_grid) :: other
    real :: u(mx + 4, my + 4), small(2, 2)
    u = 0; small = 0
    call halocline_grid_create(other, MPI_COMM_WORLD, [4., 4.], stat=ierr, errmsg=message)
    call check(ierr == HALOCLINE_BAD_INPUT .and. message == "'extents' must be integer", 'real extents')
    call halocline_grid_create(other, MPI_COMM_NULL, 4, stat=ierr, errmsg=message)
    call check(index(message, 'MPI_COMM_NULL') > 0, 'no communicator')
    call halocline_grid_create(other, MPI_COMM_WORLD, [4, 4], halo_width=[1, 1, 1], stat=ierr, errmsg=message)
    call check(index(message, "'halo_width' has 3") > 0, 'too many widths')
    call halocline_grid_create(other, MPI_COMM_WORLD, [4, 4], halo_width=spread(1, 1, merge(3, 2, rank == 0)), &
                               stat=ierr, errmsg=message)
    call check(index(message, "'halo_width' has 3") > 0, 'too many widths on one rank')
    call halocline_grid_from_own_block(other, MPI_COMM_WORLD, 4*rank, 4*rank + 3, stat=ierr, errmsg=message)
    call check(index(message, 'must begin at 1') > 0, 'blocks that count from 0')
    call halocline_halo_create(halo, other, u, stat=ierr, errmsg=message)
    call check(index(message, "'grid' is null") > 0, 'a grid that was not made')
    call halocline_halo_create(halo, grid, small, stat=ierr, errmsg=message)
    call check(index(message, 'a field of 2x2 cells') > 0, 'a wrong shape')
    call halocline_halo_create(halo, grid, u, stat=ierr)
    call check(ierr == HALOCLINE_OK, 'a status')
    call halocline_exchange(halo, u, rank, stat=ierr, errmsg=message)
    call check(index(message, 'stat=') > 0, 'a status in the place of an array')
    call exchange_assumed_size(halo, mx + 4, u, ierr, message)
    call check(index(message, 'not known') > 0, 'an assumed size')
    call halocline_free(halo)
  end subroutine
end program
