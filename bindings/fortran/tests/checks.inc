! The assertions of a test program that has an `error`.
subroutine require(holds, what)
  logical, intent(in) :: holds
  character(*), intent(in) :: what
  if (.not. holds) error stop 'not so: ' // what
end subroutine

subroutine check(status)
  integer, intent(in) :: status
  if (status /= COLORSCHED_OK) error stop colorsched_message(error)
end subroutine

subroutine refused(status, cause)
  integer, intent(in) :: status
  character(*), intent(in) :: cause
  call require(status /= COLORSCHED_OK .and. status == error%status, 'refused: ' // cause)
  call require(index(colorsched_message(error), cause) > 0, colorsched_message(error))
end subroutine
