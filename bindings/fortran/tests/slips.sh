#!/bin/sh
# Slips that the compiler must refuse, each beside the call that was meant.
set -eu
compiles() {
  "${FC:-gfortran}" -fsyntax-only -ffree-form -I"${BUILD:-build}/obj/bindings/fortran" -x f95 - <<END
use colorsched
implicit none
type(colorsched_plan) :: plan
type(colorsched_matrix) :: matrix
integer :: cells(3, 2), status
real(c_double) :: values(3, 2), out(4)
real(c_double), target :: aimed(4)
real(c_float) :: single(4)
interface
  subroutine code(element, values)
    import
    integer, intent(in) :: element
    real(c_double), intent(inout) :: values(:, :)
  end subroutine
end interface
status = $1
end
END
}

# The call has an @ in place of the right argument, or of the wrong one.
slip() {
  compiles "${1%@*}$2${1#*@}"
  if compiles "${1%@*}$3${1#*@}" 2>/dev/null; then
    echo "FAILED  $1 compiles with $3"
    exit 1
  fi
}

slip 'colorsched_plan_create(@, 4, plan)' cells values
slip 'colorsched_matrix_create(@, 4, matrix)' cells values
slip 'colorsched_matrix_assemble(matrix, values, @)' out single
slip 'colorsched_plan_scatter(plan, values, @)' out single
slip 'colorsched_plan_scatter(plan, values, @)' out '2 * out'
slip 'colorsched_plan_accumulate(plan, @, code)' out single
slip 'colorsched_plan_accumulate(plan, @, code)' out 'out([4, 3, 2, 1])'
slip 'storage_size(colorsched_view_of(@))' aimed out
