! The caller's element code on CPU threads. It extends one of these types with its own data, and
! sees elements and threads counted from 1. It returns 0 to go on.
module colorsched_callbacks
  use colorsched_runners
  implicit none

  type, abstract :: colorsched_filler
  contains
    procedure(fill_batch), deferred :: fill
  end type

  type, abstract :: colorsched_updater
  contains
    procedure(update_batch), deferred :: update
  end type

  abstract interface
    ! For elements of one arity, `values` points to an array (width, arity, size(elements)).
    integer function fill_batch(self, elements, values, thread)
      import
      class(colorsched_filler), intent(inout) :: self
      integer(c_int32_t), intent(in) :: elements(:)
      type(c_ptr), intent(in) :: values
      integer, intent(in) :: thread
    end function

    integer function update_batch(self, elements, thread)
      import
      class(colorsched_updater), intent(inout) :: self
      integer(c_int32_t), intent(in) :: elements(:)
      integer, intent(in) :: thread
    end function
  end interface

  ! A polymorphic object has no C address, but a plain one that points to it has.
  type :: callback
    class(colorsched_filler), pointer :: filler => null()
    class(colorsched_updater), pointer :: updater => null()
  end type

contains

  recursive integer(c_int) function call_fill(context, elements, n, values, thread) bind(c, name='')
    type(c_ptr), value :: context, values
    integer(c_int32_t), value :: n
    integer(c_int32_t), intent(in) :: elements(n)
    integer(c_int), value :: thread
    type(callback), pointer :: code
    call c_f_pointer(context, code)
    call_fill = code%filler%fill(elements + 1, values, thread + 1)
  end function

  recursive integer(c_int) function call_update(context, elements, n, thread) bind(c, name='')
    type(c_ptr), value :: context
    integer(c_int32_t), value :: n
    integer(c_int32_t), intent(in) :: elements(n)
    integer(c_int), value :: thread
    type(callback), pointer :: code
    call c_f_pointer(context, code)
    call_update = code%updater%update(elements + 1, thread + 1)
  end function

  integer function colorsched_accumulate(runner, filler, out, error) result(status)
    type(colorsched_runner), intent(in) :: runner
    class(colorsched_filler), intent(inout), target :: filler
    type(colorsched_array), intent(in) :: out
    type(colorsched_error), intent(inout), optional :: error
    type(callback), target :: code
    code%filler => filler
    status = c_accumulate(runner%handle, c_funloc(call_fill), c_loc(code), out, error)
  end function

  integer function colorsched_for_each(runner, updater, error) result(status)
    type(colorsched_runner), intent(in) :: runner
    class(colorsched_updater), intent(inout), target :: updater
    type(colorsched_error), intent(inout), optional :: error
    type(callback), target :: code
    code%updater => updater
    status = c_for_each(runner%handle, c_funloc(call_update), c_loc(code), error)
  end function

  ! The updater must take its elements one after another.
  integer function colorsched_assemble(runner, updater, error) result(status)
    type(colorsched_runner), intent(in) :: runner
    class(colorsched_updater), intent(inout), target :: updater
    type(colorsched_error), intent(inout), optional :: error
    type(callback), target :: code
    code%updater => updater
    status = c_assemble(runner%handle, c_funloc(call_update), c_loc(code), error)
  end function
end module
