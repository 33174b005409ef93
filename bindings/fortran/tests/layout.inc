! What the Fortran program from layout.awk calls.
module layout
  use colorsched
  use colorsched_c, only: colorsched_order_free_options, colorsched_output, colorsched_written
  implicit none

  interface kind_of
    module procedure of_i32, of_i64, of_f64, of_text, of_address, of_procedure, of_array, of_csr
  end interface

contains

  type(colorsched_order_free_options) function colorsched_order_free_options_defaults() result(made)
    made = colorsched_order_free_options()
  end function

  character(9) function of_i32(x)
    integer(c_int32_t), intent(in) :: x(..)
    of_i32 = 'integer'
  end function

  character(9) function of_i64(x)
    integer(c_int64_t), intent(in) :: x(..)
    of_i64 = 'integer'
  end function

  character(9) function of_f64(x)
    real(c_double), intent(in) :: x(..)
    of_f64 = 'real'
  end function

  character(9) function of_text(x)
    character(kind=c_char), intent(in) :: x(..)
    of_text = 'character'
  end function

  character(9) function of_address(x)
    type(c_ptr), intent(in) :: x(..)
    of_address = 'pointer'
  end function

  character(9) function of_procedure(x)
    type(c_funptr), intent(in) :: x(..)
    of_procedure = 'pointer'
  end function

  character(9) function of_array(x)
    type(colorsched_array), intent(in) :: x
    of_array = 'array'
  end function

  character(9) function of_csr(x)
    type(colorsched_csr), intent(in) :: x
    of_csr = 'csr'
  end function

  ! The strings come first: gfortran 12 passes a stray length with c_loc of a character.
  subroutine field(name, kind, struct, address, bytes)
    character(*), intent(in) :: name, kind
    type(c_ptr), intent(in) :: struct, address
    integer(c_size_t), intent(in) :: bytes
    print '(a, 2(1x, i0), 1x, a)', name, &
      transfer(address, 0_c_intptr_t) - transfer(struct, 0_c_intptr_t), bytes, trim(kind)
  end subroutine
end module
