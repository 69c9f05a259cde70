! A user's mistake, in a file of its own because newer compilers warn of it.
module assumed_size
  use halocline
  implicit none
contains
  subroutine exchange_assumed_size(halo, rows, u, stat, errmsg)
    type(halocline_halo), intent(inout) :: halo
    integer, intent(in) :: rows
    real, intent(inout) :: u(rows, *)
    integer, intent(out) :: stat
    character(*), intent(inout) :: errmsg
    call halocline_exchange(halo, u, stat=stat, errmsg=errmsg)
  end subroutine
end module
