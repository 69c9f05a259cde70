! A compiler must get through this to be used. gfortran 16.2 takes a scalar expression's value for its address: with a
! real one, as here, the compiler crashes, and with an integer the program does.
subroutine trial(x)
  implicit none
  real, intent(in) :: x
  interface
    subroutine take(value) bind(C)
      type(*), dimension(..), intent(in) :: value
    end subroutine
  end interface
  call take(x + 1)
end subroutine
