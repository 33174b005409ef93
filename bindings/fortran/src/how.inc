! The optional arguments of a call that writes `out`. The last four are as in colorsched_output.
type(colorsched_error), intent(inout), optional :: error
integer, intent(in), optional :: op, engine, threads
logical, intent(in), optional :: replace
