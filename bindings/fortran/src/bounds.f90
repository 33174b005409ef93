! Bounded sums, as in bounded.h. Create a bound, round the sums unless they are zeros, add with
! colorsched_bounded_add from any threads, and ask for the status. For a bound on a GPU, the rounding
! calls take addresses, and the two elemental ones give NaN.
module colorsched_bounds
  use colorsched_runners
  implicit none
  private
  public :: colorsched_bound_create, colorsched_bound_change, colorsched_bound_destroy, &
    colorsched_bound_status, colorsched_bound_used, colorsched_bound_round_values, &
    colorsched_bound_round_sums, colorsched_bounded_value, colorsched_bounded_add

  interface colorsched_bound_round_values
    module procedure round_values, round_values_at
  end interface
  interface colorsched_bound_round_sums
    module procedure round_sums, round_sums_at
  end interface

contains

  integer function colorsched_bound_create(largest, count, bound, device, error) result(status)
    real(c_double), intent(in) :: largest
    integer, intent(in) :: count
    type(colorsched_bound), intent(out) :: bound
    integer, intent(in), optional :: device
    type(colorsched_error), intent(inout), optional :: error
    integer(c_int) :: chosen
    chosen = COLORSCHED_CPU
    if (present(device)) chosen = device
    status = c_bound_create(chosen, largest, int(count, c_int64_t), bound, error)
  end function

  integer function colorsched_bound_change(bound, largest, count, error) result(status)
    type(colorsched_bound), intent(inout) :: bound
    real(c_double), intent(in) :: largest
    integer, intent(in) :: count
    type(colorsched_error), intent(inout), optional :: error
    status = c_bound_change(bound, largest, int(count, c_int64_t), error)
  end function

  subroutine colorsched_bound_destroy(bound)
    type(colorsched_bound), intent(inout) :: bound
    call c_bound_destroy(bound)
  end subroutine

  integer function colorsched_bound_status(bound, seen, error, stream) result(status)
    type(colorsched_bound), intent(in) :: bound
    real(c_double), intent(out), optional :: seen
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_bound_status(bound, seen, or_default(stream), error)
  end function

  integer function colorsched_bound_used(bound, usage, error, stream) result(status)
    type(colorsched_bound), intent(in) :: bound
    type(colorsched_bound_usage), intent(out) :: usage
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_bound_used(bound, usage, or_default(stream), error)
  end function

  integer function round_values(bound, values, error) result(status)
    type(colorsched_bound), intent(in) :: bound
    real(c_double), intent(inout), target :: values(..)
    type(colorsched_error), intent(inout), optional :: error
    status = check_whole('values', shape(values, c_int64_t), is_contiguous(values), &
      bound%device, error)
    if (status == COLORSCHED_OK) status = c_bound_round_values(bound, &
      size(values, kind=c_int64_t), c_loc(values), c_null_ptr, error)
  end function

  integer function round_sums(bound, sums, error) result(status)
    type(colorsched_bound), intent(in) :: bound
    real(c_double), intent(inout), target :: sums(..)
    type(colorsched_error), intent(inout), optional :: error
    status = check_whole('sums', shape(sums, c_int64_t), is_contiguous(sums), bound%device, error)
    if (status == COLORSCHED_OK) &
      status = c_bound_round_sums(bound, size(sums, kind=c_int64_t), c_loc(sums), c_null_ptr, error)
  end function

  integer function round_values_at(bound, n, values, error, stream) result(status)
    type(colorsched_bound), intent(in) :: bound
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: values
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_bound_round_values(bound, int(n, c_int64_t), values, or_default(stream), error)
  end function

  integer function round_sums_at(bound, n, sums, error, stream) result(status)
    type(colorsched_bound), intent(in) :: bound
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: sums
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_bound_round_sums(bound, int(n, c_int64_t), sums, or_default(stream), error)
  end function

  impure elemental real(c_double) function colorsched_bounded_value(bound, value) result(rounded)
    type(colorsched_bound), intent(in) :: bound
    real(c_double), intent(in) :: value
    rounded = c_bounded_value(bound, value)
  end function

  impure elemental subroutine colorsched_bounded_add(bound, sum, value)
    type(colorsched_bound), intent(in) :: bound
    real(c_double), intent(inout) :: sum
    real(c_double), intent(in) :: value
    call c_bounded_add(bound, sum, value)
  end subroutine
end module
