program first
  use colorsched
  implicit none
  integer :: cells(3, 2) = reshape([1, 2, 3, 2, 3, 4], [3, 2])
  real(c_double) :: values(3, 2) = 1, out(4) = 0
  type(colorsched_plan) :: plan
  type(colorsched_error) :: error
  integer :: status

  status = colorsched_plan_create(cells, 4, plan, error=error)
  if (status == 0) status = colorsched_plan_scatter(plan, values, out, error)
  if (status /= 0) error stop colorsched_message(error)
  print *, out
  if (any(nint(out) /= [1, 2, 2, 1])) error stop 'wrong sums'
  call colorsched_plan_destroy(plan)
end program
