! Arrays with their type and shape, and how they fit the elements and rows of a call.
!
! The last axes of an array count the rows, or the corners and then the elements, exactly. Those
! before them make up the width, so a flat array has a width of 1.
module colorsched_views
  use colorsched_runners
  implicit none

  integer, parameter :: MAX_AXES = 16

  ! It points into the array, and strides count scalars.
  type :: colorsched_view
    private
    type(colorsched_array) :: place
    integer :: type = COLORSCHED_F64, rank = 0
    integer(c_int64_t) :: extents(MAX_AXES) = 0, strides(MAX_AXES) = 0
    character(48) :: fault = 'does not come from colorsched_view_of'
  end type

  interface colorsched_view_of
    module procedure view_at
  end interface

contains

  ! The array is packed, unless `strides` says otherwise. With `transposed` its axes are reversed.
  type(colorsched_view) function make_view(place, type, extents, strides, transposed) result(view)
    type(colorsched_array), intent(in) :: place
    integer, intent(in) :: type
    integer(c_int64_t), intent(in) :: extents(:)
    integer(c_int64_t), intent(in), optional :: strides(:)
    logical, intent(in), optional :: transposed
    integer :: k, n
    n = min(size(extents), MAX_AXES)
    view = colorsched_view(place, type, n, fault='')
    view%extents(:n) = extents(:n)
    view%strides(:n) = [(product(extents(:k - 1)), k=1, n)]
    if (present(strides)) view%strides(:n) = strides
    if (n < size(extents)) view%fault = 'has too many axes'
    if (.not. present(transposed)) return
    if (transposed) view%extents(:n) = view%extents(n:1:-1)
    if (transposed) view%strides(:n) = view%strides(n:1:-1)
  end function

  ! A view has no status, so the call that takes it gives the refusal.
  type(colorsched_view) function faulty_view(fault) result(view)
    character(*), intent(in) :: fault
    view%fault = fault
  end function

  ! A packed array on either device.
  type(colorsched_view) function view_at(address, type, extents, transposed) result(view)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type, extents(:)
    logical, intent(in), optional :: transposed
    view = make_view(strided_at(address), type, int(extents, c_int64_t), transposed=transposed)
  end function

  ! Takes as many axes as hold `n` items, from `last` downwards. False if none do, or if their items
  ! lie at no one stride.
  logical function take_axes(view, last, n, stride) result(fits)
    type(colorsched_view), intent(in) :: view
    integer, intent(inout) :: last
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t), intent(out) :: stride
    integer(c_int64_t) :: taken
    taken = 1
    stride = 0
    fits = .true.
    do while (last > 0 .and. taken < n)
      if (view%extents(last) /= 1) then
        if (taken > 1) fits = fits .and. stride == view%extents(last) * view%strides(last)
        stride = view%strides(last)
        taken = taken * view%extents(last)
      end if
      last = last - 1
    end do
    fits = fits .and. taken == n
  end function

  function listed(extents) result(text)
    integer(c_int64_t), intent(in) :: extents(:)
    character(22 * MAX_AXES) :: text
    write (text, '(*(i0, :, ", "))') extents
  end function

  integer function check_view(view, name, error) result(status)
    type(colorsched_view), intent(in) :: view
    character(*), intent(in) :: name
    type(colorsched_error), intent(inout), optional :: error
    status = check_whole(name, view%extents(:view%rank), .true., COLORSCHED_CPU, error)
    if (status == COLORSCHED_OK .and. view%fault /= '') &
      status = refuse('`' // name // '` ' // view%fault, error)
  end function

  integer function refuse_shape(view, name, needed, error) result(status)
    type(colorsched_view), intent(in) :: view
    character(*), intent(in) :: name, needed
    type(colorsched_error), intent(inout), optional :: error
    status = refuse('`' // name // '` has the shape (' // trim(listed(view%extents(:view%rank))) &
      // '), but the call needs (' // trim(needed) // '), with one stride along each of those', error)
  end function

  ! Gives `rows` its place, type and width.
  integer function fit_rows(view, name, n_rows, rows, error) result(status)
    type(colorsched_view), intent(in) :: view
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: n_rows
    type(colorsched_output), intent(out) :: rows
    type(colorsched_error), intent(inout), optional :: error
    integer :: last
    logical :: fits
    status = check_view(view, name, error)
    if (status /= COLORSCHED_OK) return
    rows = colorsched_output(view%place, view%type)
    last = view%rank
    if (n_rows == 0) then
      fits = any(view%extents(:last) == 0)
      rows%width = max(product(view%extents(:last - 1)), 1_c_int64_t)
    else
      fits = take_axes(view, last, n_rows, rows%rows%stride)
      rows%width = product(view%extents(:last))
      if (fits) fits = take_axes(view, last, rows%width, rows%rows%component_stride)
    end if
    if (.not. fits) status = refuse_shape(view, name, 'width, ' // listed([n_rows]), error)
  end function

  ! A scalar stands for all values. One axis may count the entries, as it must if the arity varies.
  ! If `counts` lacks their number, that axis is trusted.
  integer function fit_values(view, counts, out, values, error) result(status)
    type(colorsched_view), intent(in) :: view
    type(colorsched_shape), intent(in) :: counts
    type(colorsched_output), intent(in) :: out
    type(colorsched_array), intent(out) :: values
    type(colorsched_error), intent(inout), optional :: error
    integer :: last
    logical :: fits
    status = check_view(view, 'values', error)
    if (status == COLORSCHED_OK .and. view%type /= out%type) &
      status = refuse('`values` and `out` differ in type', error)
    if (status /= COLORSCHED_OK) return
    values = view%place
    last = view%rank
    if (last == 0) then
      values%stride = COLORSCHED_BROADCAST
      if (out%width > 1) values%component_stride = COLORSCHED_BROADCAST
      return
    else if (counts%n_entries == 0) then
      if (any(view%extents(:last) == 0)) return
      fits = .false.
    else if (counts%n_entries < 0 .or. view%extents(last) == counts%n_entries) then
      values%stride = view%strides(last)
      last = last - 1
      fits = .true.
    else
      fits = take_axes(view, last, counts%n_elements, values%element_stride)
      if (fits) fits = take_axes(view, last, counts%arity, values%stride)
      if (counts%arity == 1) values%stride = values%element_stride
      if (values%element_stride == counts%arity * values%stride) values%element_stride = 0
    end if
    if (fits) fits = take_axes(view, last, out%width, values%component_stride)
    if (fits .and. all(view%extents(:last) == 1)) return
    if (counts%arity < 0) then
      status = refuse_shape(view, 'values', listed([out%width, counts%n_entries]), error)
    else
      status = refuse_shape(view, 'values', listed([out%width, counts%arity, counts%n_elements]), &
        error)
    end if
  end function
end module
