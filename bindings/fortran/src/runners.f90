! Runners, and the scatter that all layouts end in. Options come from colorsched_runner_defaults().
! A `bounded` runner is for C++ element code, and refuses the calls here.
module colorsched_runners
  use colorsched_plans
  implicit none

  ! It remembers what its arrays must look like, which C cannot check.
  type :: colorsched_runner
    type(c_ptr) :: handle = c_null_ptr
    type(colorsched_runner_options), private :: options
    integer(c_int64_t), private :: elements = 0, rows = 0, listed_entries = 0
  end type

  interface colorsched_scatter
    module procedure scatter_arrays
  end interface
  interface colorsched_array_strided
    module procedure strided_at
  end interface

contains

  integer function colorsched_runner_create(plan, runner, options, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_runner), intent(out) :: runner
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_plan_info) :: info
    status = colorsched_plan_describe(plan, info, error)
    if (status /= COLORSCHED_OK) return
    runner%elements = info%elements
    runner%rows = info%rows
    runner%listed_entries = info%listed_entries
    runner%options = colorsched_runner_defaults()
    if (present(options)) runner%options = options
    status = c_runner_create(plan%handle, runner%options, runner%handle, error)
  end function

  integer function colorsched_runner_create_from_sets(sets, runner, planning, options, error) &
      result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_runner), intent(out) :: runner
    type(colorsched_plan_options), intent(in), optional :: planning
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_sets_info) :: info
    runner%options = colorsched_runner_defaults()
    if (present(options)) runner%options = options
    ! Only a CPU runner's arrays are checked, and counting would copy a GPU's sets to the host.
    if (runner%options%device == COLORSCHED_CPU) then
      status = colorsched_sets_describe(sets, info, error)
    else
      status = check_made(sets, error)
    end if
    if (status /= COLORSCHED_OK) return
    runner%elements = sets%n_elements
    runner%rows = sets%n_rows
    runner%listed_entries = info%listed_entries
    status = c_runner_create_from_sets(sets, planning, runner%options, runner%handle, error)
  end function

  type(c_ptr) function or_default(stream)
    type(c_ptr), intent(in), optional :: stream
    or_default = c_null_ptr
    if (present(stream)) or_default = stream
  end function

  ! For lists in host memory. Unlike colorsched_sets_describe, it allocates nothing.
  integer(c_int64_t) function count_listed(sets) result(n)
    type(colorsched_sets), intent(in) :: sets
    integer(c_int32_t), pointer :: narrow(:)
    integer(c_int64_t), pointer :: wide(:)
    if (.not. c_associated(sets%offsets)) then
      n = sets%n_elements * sets%arity
    else if (sets%offset_type == COLORSCHED_I32) then
      call c_f_pointer(sets%offsets, narrow, [sets%n_elements + 1])
      n = int(narrow(size(narrow)), c_int64_t) - narrow(1)
    else
      call c_f_pointer(sets%offsets, wide, [sets%n_elements + 1])
      n = wide(size(wide)) - wide(1)
    end if
  end function

  ! colorsched_scatter checks its arrays against the new sets, so replan the variable that you
  ! scatter with, not a copy of it.
  integer function colorsched_runner_replan(runner, sets, error, stream) result(status)
    type(colorsched_runner), intent(inout) :: runner
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    ! C must see sets that could not be made, too, to stop the runs. It cannot name their fault.
    status = c_runner_replan(runner%handle, sets, or_default(stream), error)
    if (check_made(sets, error) /= COLORSCHED_OK) status = COLORSCHED_ERROR_INVALID
    if (status /= COLORSCHED_OK) return
    runner%elements = sets%n_elements
    runner%rows = sets%n_rows
    if (runner%options%device == COLORSCHED_CPU) runner%listed_entries = count_listed(sets)
  end function

  integer function colorsched_runner_replan_status(runner, error, stream) result(status)
    type(colorsched_runner), intent(in) :: runner
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_runner_replan_status(runner%handle, or_default(stream), error)
  end function

  ! There is no wrapper for the copy of a schedule, which would keep the runner from replanning.
  ! Keep the pointers, which each replan brings up to date. For a CUDA runner only
  ! colorsched_first_tile works, since the other arrays lie on the GPU.
  integer function colorsched_runner_live_schedules(runner, schedule, tile_schedule, error) &
      result(status)
    type(colorsched_runner), intent(in) :: runner
    type(colorsched_schedule), intent(out), pointer, optional :: schedule, tile_schedule
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr) :: flat, tiled
    if (present(schedule)) schedule => null()
    if (present(tile_schedule)) tile_schedule => null()
    status = c_runner_live_schedules(runner%handle, flat, tiled, error)
    if (status /= COLORSCHED_OK) return
    if (present(schedule)) call c_f_pointer(flat, schedule)
    if (present(tile_schedule)) call c_f_pointer(tiled, tile_schedule)
  end function

  integer function colorsched_runner_create_sharing(other, runner, plan, options, error) &
      result(status)
    type(colorsched_runner), intent(in) :: other
    type(colorsched_runner), intent(out) :: runner
    type(colorsched_plan), intent(in), optional :: plan
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr) :: plan_handle
    runner = other
    if (present(options)) runner%options = options
    plan_handle = c_null_ptr
    if (present(plan)) plan_handle = plan%handle
    status = c_runner_create_sharing(other%handle, plan_handle, runner%options, runner%handle, &
      error)
  end function

  integer function colorsched_runner_set_scratch(runner, scratch, bytes, error) result(status)
    type(colorsched_runner), intent(in) :: runner
    type(c_ptr), intent(in) :: scratch
    integer(c_int64_t), intent(in) :: bytes
    type(colorsched_error), intent(inout), optional :: error
    status = c_runner_set_scratch(runner%handle, scratch, int(bytes, c_size_t), error)
  end function

  subroutine colorsched_runner_destroy(runner)
    type(colorsched_runner), intent(inout) :: runner
    call c_runner_destroy(runner%handle)
    runner%handle = c_null_ptr
  end subroutine

  integer function colorsched_runner_describe(runner, info, error) result(status)
    type(colorsched_runner), intent(in) :: runner
    type(colorsched_runner_info), intent(out) :: info
    type(colorsched_error), intent(inout), optional :: error
    status = c_runner_describe(runner%handle, info, error)
  end function

  type(colorsched_array) function strided_at(data, stride, component_stride) result(array)
    type(c_ptr), intent(in) :: data
    integer, intent(in), optional :: stride, component_stride
    array%data = data
    if (present(stride)) array%stride = stride
    if (present(component_stride)) array%component_stride = component_stride
  end function

  ! As in C, nothing checks the type and size of arrays that are described so.
  integer function scatter_arrays(runner, values, out, error, stream) result(status)
    type(colorsched_runner), intent(in) :: runner
    type(colorsched_array), intent(in) :: values, out
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_scatter_strided(runner%handle, values, out, or_default(stream), error)
  end function

  ! Whether the last axis could count the `n_outer` elements or rows, with more for each than the
  ! scatter reads. If the options are forgotten, out(3, n_rows) would pass as long, of width 1.
  logical function is_padded(extents, width, n, n_outer)
    integer(c_int64_t), intent(in) :: extents(:), width, n, n_outer
    integer(c_int64_t) :: each
    each = product(extents(:size(extents) - 1))
    is_padded = each > width
    if (is_padded) is_padded = extents(size(extents)) >= n_outer .and. each * n_outer > width * n
  end function

  ! An assumed-size array has a last extent of -1, and is trusted to be long enough.
  integer function check_packed(name, extents, contiguous, width, n, n_outer, error) result(status)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: extents(:), width, n, n_outer
    logical, intent(in) :: contiguous
    type(colorsched_error), intent(inout), optional :: error
    character(200) :: message
    integer :: k
    status = COLORSCHED_OK
    if (n == 0) return
    if (product(extents) >= 0 .and. product(extents) < width * n) then
      write (message, '(3a, i0, a, i0)') '`', name, '` has ', product(extents), &
        ' scalars, but the scatter needs ', width * n
    else if (.not. contiguous) then
      message = '`' // name // '` is not contiguous: only a runner takes that, in ' // &
        'colorsched_array_strided'
    else if (size(extents) > 1 .and. &
        .not. any([(product(extents(:k)) == width, k=0, size(extents))])) then
      write (message, '(3a, i0, a, i0)') '`', name, '` has a first extent of ', extents(1), &
        ', but components come first, and the width is ', width
    else if (is_padded(extents, width, n, n_outer)) then
      write (message, '(3a, i0, a, i0)') '`', name, '` has ', &
        product(extents(:size(extents) - 1)), &
        ' scalars in each slice of its last axis, too many for the sets and a `width` of ', width
    else
      return
    end if
    status = refuse(message, error)
  end function

  ! For a call that takes its count from the array.
  integer function check_whole(name, extents, contiguous, device, error) result(status)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: extents(:)
    logical, intent(in) :: contiguous
    integer, intent(in) :: device
    type(colorsched_error), intent(inout), optional :: error
    status = COLORSCHED_OK
    if (device /= COLORSCHED_CPU) then
      status = refuse('on a GPU, give `' // name // '` by its address', error)
    else if (any(extents < 0)) then
      status = refuse('`' // name // '` has an assumed size: give a section of it', error)
    else if (.not. contiguous .and. all(extents > 0)) then
      status = refuse('`' // name // '` is not contiguous', error)
    end if
  end function

  integer function check_scatter(runner, type, value_extents, out_extents, contiguous, error) &
      result(status)
    type(colorsched_runner), intent(in) :: runner
    integer, intent(in) :: type
    integer(c_int64_t), intent(in) :: value_extents(:), out_extents(:)
    logical, intent(in) :: contiguous(2)
    type(colorsched_error), intent(inout), optional :: error
    if (.not. c_associated(runner%handle)) then
      status = refuse('`runner` has not been created', error)
    else if (type /= runner%options%type) then
      status = refuse('the arrays are not of the runner''s `type`', error)
    else if (runner%options%device /= COLORSCHED_CPU) then
      status = refuse('a CUDA runner takes device addresses, in colorsched_array_strided', error)
    else
      status = check_packed('values', value_extents, contiguous(1), runner%options%width, &
        runner%listed_entries, runner%elements, error)
      if (status == COLORSCHED_OK) status = check_packed('out', out_extents, contiguous(2), &
        runner%options%width, runner%rows, runner%rows, error)
    end if
  end function
end module
