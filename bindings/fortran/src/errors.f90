! Text between C and Fortran, and the failures that only Fortran can see.
module colorsched_errors
  use colorsched_types
  implicit none
  private
  public :: colorsched_message, colorsched_version, refuse, check_made

  ! A constructor of sets has no status. It leaves one of these in `n_elements`, so C refuses too.
  integer, parameter, public :: BAD_AXIS = -huge(0), BAD_OFFSETS = BAD_AXIS + 1

  interface
    type(c_ptr) function c_version() bind(c, name='colorsched_version')
      import
    end function
  end interface

contains

  pure function from_c(characters) result(text)
    character(kind=c_char), intent(in) :: characters(*)
    character(:), allocatable :: text
    text = ''
    do while (characters(len(text) + 1) /= c_null_char)
      text = text // characters(len(text) + 1)
    end do
  end function

  pure function colorsched_message(error) result(text)
    type(colorsched_error), intent(in) :: error
    character(:), allocatable :: text
    text = from_c(error%message)
  end function

  function colorsched_version() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer, contiguous :: characters(:)
    call c_f_pointer(c_version(), characters, [huge(0)])
    text = from_c(characters)
  end function

  integer function refuse(message, error, cause) result(status)
    character(*), intent(in) :: message
    type(colorsched_error), intent(inout), optional :: error
    integer, intent(in), optional :: cause
    status = COLORSCHED_ERROR_INVALID
    if (present(cause)) status = cause
    if (.not. present(error)) return
    error = colorsched_error(status=status)
    error%message(:len_trim(message)) = transfer(trim(message), error%message)
  end function

  integer function check_made(sets, error) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_error), intent(inout), optional :: error
    status = COLORSCHED_OK
    if (sets%n_elements == BAD_AXIS) status = refuse('`element_axis` must be 1 or 2', error)
    if (sets%n_elements == BAD_OFFSETS) status = refuse('`offsets` must span all of ' // &
      '`indices`: give one for each element and one more, and only the indices in use', error)
  end function
end module
