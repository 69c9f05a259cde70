! Halo exchange, exact sums and field files for Fortran. docs/fortran.md is the manual.
!
! Each procedure is bound straight to C, which gets the descriptor of the caller's own array: so a section is never
! copied. That is also why numbers are declared type(*): they may be of any kind, and one may stand for all axes.
! A communicator is an integer of the mpi module, or a type(MPI_Comm) of mpi_f08.
! Without `stat`, an error ends the whole job with its message.
module halocline
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr
  implicit none
  private :: c_bool, c_char, c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr

  ! As in halocline.h.
  integer(c_int), parameter :: HALOCLINE_OK = 0, HALOCLINE_FAILED = 1, HALOCLINE_BAD_INPUT = 2
  integer(c_int), parameter :: HALOCLINE_AUTOMATIC = 0, HALOCLINE_WINDOW = 1, HALOCLINE_MESSAGE = 2
  integer(c_int), parameter :: HALOCLINE_REDUCE_MIN = 0, HALOCLINE_REDUCE_MAX = 1, HALOCLINE_REDUCE_SUM = 2
  integer(c_int), parameter :: HALOCLINE_NO_CONDITION = 0, HALOCLINE_VALUE = 1, HALOCLINE_MIRROR = 2, &
                               HALOCLINE_ZERO_GRADIENT = 3
  integer(c_int), parameter :: HALOCLINE_LOWER = 0, HALOCLINE_UPPER = 1

  type, bind(C) :: halocline_grid
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(C) :: halocline_index_map
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(C) :: halocline_boundary
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(C) :: halocline_halo
    type(c_ptr), private :: handle = c_null_ptr
    logical(c_bool), private :: components_first = .false.
  end type

  ! Where an array is, as halocline_field says it.
  type, bind(C) :: halocline_array
    private
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: type = 0
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: extents(6) = 0, stride_bytes(6) = 0
    type(c_ptr) :: boundary = c_null_ptr
    logical(c_bool) :: components_first = .false.
  end type

  interface
    ! Collective. Cuts a grid of these extents into a block for each rank.
    subroutine halocline_grid_create(grid, comm, extents, halo_width, periodic, corners, lower_width, upper_width, &
        ghosts_past_edges, blocks, node_aware, stat, errmsg) bind(C, name="halocline_f_grid_create")
      import
      type(halocline_grid), intent(out) :: grid
      type(*), dimension(..), intent(in) :: comm, extents
      type(*), dimension(..), intent(in), optional :: halo_width, periodic, corners, lower_width, upper_width, &
                                                      ghosts_past_edges, blocks, node_aware
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! Collective. For a program that has cut its grid already: this rank has the cells lo:hi, which count from 1.
    subroutine halocline_grid_from_own_block(grid, comm, lo, hi, halo_width, periodic, corners, lower_width, &
        upper_width, ghosts_past_edges, stat, errmsg) bind(C, name="halocline_f_grid_from_own_block")
      import
      type(halocline_grid), intent(out) :: grid
      type(*), dimension(..), intent(in) :: comm, lo, hi
      type(*), dimension(..), intent(in), optional :: halo_width, periodic, corners, lower_width, upper_width, &
                                                      ghosts_past_edges
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! In global indices: the rank's own cells, those that a field holds, and those that may be updated while an exchange
    ! is in flight. With `staggered`, the same for points that lie between the cells along those axes.
    subroutine halocline_grid_bounds(grid, lo, hi, padded_lo, padded_hi, interior_lo, interior_hi, staggered, stat, &
        errmsg) bind(C, name="halocline_f_grid_bounds")
      import
      type(halocline_grid), intent(in) :: grid
      type(*), dimension(..), intent(inout), optional :: lo, hi, padded_lo, padded_hi, interior_lo, interior_hi
      type(*), dimension(..), intent(in), optional :: staggered
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! Collective. A field has first the owned items and then the needed ones, each in the order given.
    subroutine halocline_index_map_create(map, comm, owned_ids, needed_ids, stat, errmsg) &
        bind(C, name="halocline_f_index_map_create")
      import
      type(halocline_index_map), intent(out) :: map
      type(*), dimension(..), intent(in) :: comm, owned_ids, needed_ids
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! The lowest local index with this id, or 0.
    integer(c_int64_t) function halocline_index_map_find(map, id) bind(C, name="halocline_f_index_map_find")
      import
      type(halocline_index_map), intent(in) :: map
      type(*), dimension(..), intent(in) :: id
    end function

    ! By default for every axis and both sides. There is one number, or one for each component, or none.
    subroutine halocline_boundary_set(boundary, condition, numbers, axis, side, stat, errmsg) &
        bind(C, name="halocline_f_boundary_set")
      import
      type(halocline_boundary), intent(inout) :: boundary
      integer(c_int), value :: condition
      type(*), dimension(..), intent(in), optional :: numbers, axis, side
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! For the argument `fields`, which takes any number of arrays, each with its own settings. Declare u a target.
    type(halocline_array) function halocline_field(u, boundary, components_first) bind(C, name="halocline_f_field")
      import
      type(*), dimension(..), intent(inout), target :: u
      type(halocline_boundary), intent(in), optional :: boundary
      type(*), dimension(..), intent(in), optional :: components_first
    end function

    ! A line for each neighbour: how it is reached, and why.
    subroutine halocline_describe(halo, text) bind(C, name="halocline_f_describe")
      import
      type(halocline_halo), intent(in) :: halo
      character(kind=c_char, len=*), intent(out) :: text
    end subroutine

    ! Collective. The sum of all ranks' terms, exact until one final rounding, and so the same in any layout.
    real(c_double) function halocline_sum(comm, terms, stat, errmsg) bind(C, name="halocline_f_sum")
      import
      type(*), dimension(..), intent(in) :: comm, terms
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end function

    ! Collective. `names` has one for each array, with blanks or commas between, or as a list.
    subroutine halocline_write_fields(grid, path, names, u1, u2, u3, u4, u5, u6, u7, u8, fields, &
        components_first, step, time, origin, spacing, stat, errmsg) bind(C, name="halocline_f_write_fields")
      import
      type(halocline_grid), intent(in) :: grid
      character(kind=c_char, len=*), intent(in) :: path
      character(kind=c_char, len=*), dimension(..), intent(in) :: names
      type(*), dimension(..), intent(in), optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: components_first, step, time, origin, spacing
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    subroutine halocline_read_fields(grid, path, names, u1, u2, u3, u4, u5, u6, u7, u8, fields, &
        components_first, step, time, origin, spacing, stat, errmsg) bind(C, name="halocline_f_read_fields")
      import
      type(halocline_grid), intent(in) :: grid
      character(kind=c_char, len=*), intent(in) :: path
      character(kind=c_char, len=*), dimension(..), intent(in) :: names
      type(*), dimension(..), intent(inout), optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: components_first
      type(*), dimension(..), intent(inout), optional :: step, time, origin, spacing
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine
  end interface

  ! Collective. A step may take any of these arrays, or others with their shapes, strides and kinds.
  interface halocline_halo_create
    subroutine halocline_plan_grid(halo, grid, u1, u2, u3, u4, u5, u6, u7, u8, fields, &
        components_first, transport, machine, threads, shifts, stat, errmsg) bind(C, name="halocline_f_plan_grid")
      import
      type(halocline_halo), intent(out) :: halo
      type(halocline_grid), intent(in) :: grid
      type(*), dimension(..), intent(in), optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: components_first, transport, threads, shifts
      character(kind=c_char, len=*), intent(in), optional :: machine
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    subroutine halocline_plan_map(halo, map, u1, u2, u3, u4, u5, u6, u7, u8, fields, &
        components_first, transport, machine, threads, shifts, stat, errmsg) bind(C, name="halocline_f_plan_map")
      import
      type(halocline_halo), intent(out) :: halo
      type(halocline_index_map), intent(in) :: map
      type(*), dimension(..), intent(in), optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: components_first, transport, threads, shifts
      character(kind=c_char, len=*), intent(in), optional :: machine
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine
  end interface

  ! Each is spelt out, since gfortran forgets the bind(C) of a procedure that has an abstract interface.
  interface
    ! Fills the ghosts with their owners' values.
    subroutine halocline_exchange(halo, u1, u2, u3, u4, u5, u6, u7, u8, fields, boundary, depth, &
        stat, errmsg) bind(C, name="halocline_f_exchange")
      import
      type(halocline_halo), intent(in) :: halo
      type(*), dimension(..), intent(inout), target, asynchronous, optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(halocline_boundary), intent(in), optional :: boundary
      type(*), dimension(..), intent(in), optional :: depth
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! Combines each ghost into its owner, in an order that depends only on who owns what.
    subroutine halocline_accumulate(halo, reduction, u1, u2, u3, u4, u5, u6, u7, u8, fields, depth, &
        stat, errmsg) bind(C, name="halocline_f_accumulate")
      import
      type(halocline_halo), intent(in) :: halo
      integer(c_int), value :: reduction
      type(*), dimension(..), intent(inout), target, asynchronous, optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: depth
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! The same two in halves. Declare the arrays asynchronous, as for MPI_Irecv.
    subroutine halocline_start(halo, u1, u2, u3, u4, u5, u6, u7, u8, fields, boundary, depth, &
        stat, errmsg) bind(C, name="halocline_f_start")
      import
      type(halocline_halo), intent(in) :: halo
      type(*), dimension(..), intent(inout), target, asynchronous, optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(halocline_boundary), intent(in), optional :: boundary
      type(*), dimension(..), intent(in), optional :: depth
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    subroutine halocline_start_accumulate(halo, reduction, u1, u2, u3, u4, u5, u6, u7, u8, fields, depth, &
        stat, errmsg) bind(C, name="halocline_f_start_accumulate")
      import
      type(halocline_halo), intent(in) :: halo
      integer(c_int), value :: reduction
      type(*), dimension(..), intent(inout), target, asynchronous, optional :: u1, u2, u3, u4, u5, u6, u7, u8
      type(halocline_array), intent(in), optional :: fields(:)
      type(*), dimension(..), intent(in), optional :: depth
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    ! Lets messages move during a long computation. Never waits.
    subroutine halocline_progress(halo, stat, errmsg) bind(C, name="halocline_f_progress")
      import
      type(halocline_halo), intent(in) :: halo
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine

    subroutine halocline_finish(halo, stat, errmsg) bind(C, name="halocline_f_finish")
      import
      type(halocline_halo), intent(in) :: halo
      integer(c_int), intent(out), optional :: stat
      character(kind=c_char, len=*), intent(inout), optional :: errmsg
    end subroutine
  end interface

  ! Collective, but for a boundary.
  interface halocline_free
    subroutine halocline_grid_free(grid) bind(C, name="halocline_grid_free")
      import
      type(halocline_grid), intent(inout) :: grid
    end subroutine

    subroutine halocline_index_map_free(index_map) bind(C, name="halocline_index_map_free")
      import
      type(halocline_index_map), intent(inout) :: index_map
    end subroutine

    subroutine halocline_halo_free(halo) bind(C, name="halocline_halo_free")
      import
      type(halocline_halo), intent(inout) :: halo
    end subroutine

    subroutine halocline_boundary_free(boundary) bind(C, name="halocline_boundary_free")
      import
      type(halocline_boundary), intent(inout) :: boundary
    end subroutine
  end interface
end module
