! A plan's own calls, and the scatter with no plan, on views. calls.h says what they do.
module colorsched_calls
  use colorsched_callbacks
  use colorsched_views
  implicit none

  interface colorsched_plan_scatter
    module procedure scatter_views
  end interface
  interface colorsched_sets_scatter
    module procedure scatter_views_by_sets
  end interface
  interface colorsched_plan_accumulate
    module procedure accumulate_view
  end interface
  interface colorsched_plan_verify_accumulate
    module procedure verify_view
  end interface
  interface colorsched_plan_update
    module procedure update_batches, update_elements
  end interface
  interface colorsched_plan_verify_update
    module procedure verify_batches, verify_elements
  end interface

  abstract interface
    subroutine update_element(element)
      integer, intent(in) :: element
    end subroutine
  end interface

  type, extends(colorsched_updater) :: element_updater
    procedure(update_element), pointer, nopass :: code
  contains
    procedure :: update => update_each
  end type

contains

  integer function fit_output(out, counts, output, error, op, replace, engine, threads) &
      result(status)
    type(colorsched_view), intent(in) :: out
    type(colorsched_shape), intent(in) :: counts
    type(colorsched_output), intent(out) :: output
    include 'how.inc'
    status = fit_rows(out, 'out', counts%n_rows, output, error)
    if (present(op)) output%op = op
    if (present(replace)) output%replace = merge(1, 0, replace)
    if (present(engine)) output%engine = engine
    if (present(threads)) output%threads = threads
  end function

  integer function scatter_views(plan, values, out, error, op, replace, engine, threads, stream) &
      result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_view), intent(in) :: values, out
    include 'how.inc'
    type(c_ptr), intent(in), optional :: stream
    type(colorsched_shape) :: counts
    type(colorsched_output) :: output
    type(colorsched_array) :: layout
    status = colorsched_plan_shape(plan, counts, error)
    if (status == COLORSCHED_OK) &
      status = fit_output(out, counts, output, error, op, replace, engine, threads)
    if (status == COLORSCHED_OK) status = fit_values(values, counts, output, layout, error)
    if (status == COLORSCHED_OK) &
      status = c_plan_scatter(plan%handle, layout, output, or_default(stream), error)
  end function

  ! Offsets on a GPU are not read, since that would wait for it.
  type(colorsched_shape) function shape_of(sets) result(counts)
    type(colorsched_sets), intent(in) :: sets
    counts = colorsched_shape(sets%n_elements, sets%arity, -1, sets%n_rows)
    if (c_associated(sets%offsets)) then
      counts%arity = -1
      if (sets%device == COLORSCHED_CPU .and. sets%n_elements >= 0) &
        counts%n_entries = count_listed(sets)
    else
      if (sets%grid_dims > 0) counts%arity = product(sets%extent(:min(sets%grid_dims, 3)))
      counts%n_entries = counts%n_elements * counts%arity
    end if
  end function

  integer function scatter_views_by_sets(sets, values, out, error, op, replace, engine, threads, &
      stream) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_view), intent(in) :: values, out
    include 'how.inc'
    type(c_ptr), intent(in), optional :: stream
    type(colorsched_output) :: output
    type(colorsched_array) :: layout
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) &
      status = fit_output(out, shape_of(sets), output, error, op, replace, engine, threads)
    if (status == COLORSCHED_OK) status = fit_values(values, shape_of(sets), output, layout, error)
    if (status == COLORSCHED_OK) &
      status = c_sets_scatter(sets, layout, output, or_default(stream), error)
  end function

  ! Of the values that a subroutine gives for one element.
  integer function shape_of_element(plan, out, width, arity, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_view), intent(in) :: out
    integer(c_int64_t), intent(out) :: width, arity
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_shape) :: counts
    type(colorsched_output) :: output
    status = colorsched_plan_shape(plan, counts, error)
    if (status == COLORSCHED_OK) status = fit_output(out, counts, output, error)
    if (status == COLORSCHED_OK .and. counts%arity < 0) &
      status = refuse('the elements differ in arity, so `code` must be a colorsched_filler', error)
    width = output%width
    arity = counts%arity
  end function

  integer function run_filler(c_call, plan, out, code, error, op, replace, engine, threads) &
      result(status)
    procedure(c_plan_accumulate) :: c_call
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_view), intent(in) :: out
    class(colorsched_filler), intent(inout), target :: code
    include 'how.inc'
    type(colorsched_shape) :: counts
    type(colorsched_output) :: output
    type(callback), target :: context
    context%filler => code
    status = colorsched_plan_shape(plan, counts, error)
    if (status == COLORSCHED_OK) &
      status = fit_output(out, counts, output, error, op, replace, engine, threads)
    if (status == COLORSCHED_OK) &
      status = c_call(plan%handle, output, c_funloc(call_fill), c_loc(context), error)
  end function

  integer function accumulate_view(plan, out, code, error, op, replace, engine, threads) &
      result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_view), intent(in) :: out
    class(colorsched_filler), intent(inout) :: code
    include 'how.inc'
    status = run_filler(c_plan_accumulate, plan, out, code, error, op, replace, engine, threads)
  end function

  integer function verify_view(plan, out, code, error, op, replace, engine, threads) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_view), intent(in) :: out
    class(colorsched_filler), intent(inout) :: code
    include 'how.inc'
    status = run_filler(c_plan_verify_accumulate, plan, out, code, error, op, replace, engine, &
      threads)
  end function

  integer function update_batches(plan, code, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    class(colorsched_updater), intent(inout), target :: code
    type(colorsched_error), intent(inout), optional :: error
    type(callback), target :: context
    context%updater => code
    status = c_plan_update(plan%handle, c_funloc(call_update), c_loc(context), error)
  end function

  ! `rows` and `elements` are all that the code writes: arrays with an item per row, and per element.
  integer function verify_batches(plan, code, rows, elements, error, tolerance) result(status)
    type(colorsched_plan), intent(in) :: plan
    class(colorsched_updater), intent(inout), target :: code
    type(colorsched_view), intent(in) :: rows(:)
    type(colorsched_view), intent(in), optional :: elements(:)
    type(colorsched_error), intent(inout), optional :: error
    real(c_double), intent(in), optional :: tolerance
    type(colorsched_written), allocatable :: arrays(:)
    type(colorsched_shape) :: counts
    type(callback), target :: context
    context%updater => code
    allocate (arrays(0))
    status = colorsched_plan_shape(plan, counts, error)
    call add(rows, 'rows', COLORSCHED_OWNER_ROW, counts%n_rows)
    if (present(elements)) call add(elements, 'elements', COLORSCHED_OWNER_ELEMENT, counts%n_elements)
    if (present(tolerance)) arrays%tolerance = tolerance
    if (status == COLORSCHED_OK) status = c_plan_verify_update(plan%handle, arrays, &
      size(arrays, kind=c_int64_t), c_funloc(call_update), c_loc(context), error)
  contains
    subroutine add(views, name, owner, n)
      type(colorsched_view), intent(in) :: views(:)
      character(*), intent(in) :: name
      integer, intent(in) :: owner
      integer(c_int64_t), intent(in) :: n
      type(colorsched_output) :: one
      integer :: i, w
      do i = 1, size(views)
        if (status == COLORSCHED_OK) status = fit_rows(views(i), name, n, one, error)
        if (status /= COLORSCHED_OK) return
        if (c_associated(one%rows%separate(1))) then
          arrays = [arrays, (colorsched_written(one%rows%separate(w), one%type, owner, &
            stride=one%rows%stride), w=1, int(one%width))]
        else
          arrays = [arrays, colorsched_written(one%rows%data, one%type, owner, n, one%width, &
            one%rows%stride, one%rows%component_stride)]
        end if
      end do
    end subroutine
  end function

  recursive integer function update_each(self, elements, thread) result(status)
    class(element_updater), intent(inout) :: self
    integer(c_int32_t), intent(in) :: elements(:)
    integer, intent(in) :: thread
    integer :: i
    do i = 1, size(elements)
      call self%code(elements(i))
    end do
    status = 0 * thread ! which keeps `thread` from being unused
  end function

  integer function update_elements(plan, code, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    procedure(update_element) :: code
    type(colorsched_error), intent(inout), optional :: error
    type(element_updater) :: each
    each%code => code
    status = update_batches(plan, each, error)
  end function

  integer function verify_elements(plan, code, rows, elements, error, tolerance) result(status)
    type(colorsched_plan), intent(in) :: plan
    procedure(update_element) :: code
    type(colorsched_view), intent(in) :: rows(:)
    type(colorsched_view), intent(in), optional :: elements(:)
    type(colorsched_error), intent(inout), optional :: error
    real(c_double), intent(in), optional :: tolerance
    type(element_updater) :: each
    each%code => code
    status = verify_batches(plan, each, rows, elements, error, tolerance)
  end function
end module
