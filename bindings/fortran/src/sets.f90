! Write sets. Set their other fields, such as `strict`, `on_bad_index` or `points`, on the result.
! The generic names of these modules merge where both are used.
module colorsched_sets_i32
  use colorsched_matrices
  implicit none
  integer, parameter :: INDEX_KIND = c_int32_t, INDEX_TYPE = COLORSCHED_I32
  include 'sets.inc'
end module

module colorsched_sets_i64
  use colorsched_matrices
  implicit none
  integer, parameter :: INDEX_KIND = c_int64_t, INDEX_TYPE = COLORSCHED_I64
  include 'sets.inc'
end module

! Packed indices by their address, which is on the GPU unless `device` says otherwise.
module colorsched_sets_at
  use colorsched_types
  implicit none
  private
  public :: colorsched_sets_fixed, colorsched_sets_mixed

  interface colorsched_sets_fixed
    module procedure fixed
  end interface
  interface colorsched_sets_mixed
    module procedure mixed
  end interface

contains

  type(colorsched_sets) function fixed(indices, arity, n_elements, n_rows, index_type, device) &
      result(sets)
    type(c_ptr), intent(in) :: indices
    integer, intent(in) :: arity, n_elements, n_rows
    integer, intent(in), optional :: index_type, device
    sets = colorsched_sets_defaults()
    sets%indices = indices
    sets%arity = arity
    sets%n_elements = n_elements
    sets%n_rows = n_rows
    if (present(index_type)) sets%index_type = index_type
    sets%device = COLORSCHED_CUDA
    if (present(device)) sets%device = device
  end function

  type(colorsched_sets) function mixed(offsets, indices, n_elements, n_rows, index_type, device) &
      result(sets)
    type(c_ptr), intent(in) :: offsets, indices
    integer, intent(in) :: n_elements, n_rows
    integer, intent(in), optional :: index_type, device
    sets = fixed(indices, 0, n_elements, n_rows, index_type, device)
    sets%offsets = offsets
    sets%offset_type = sets%index_type
  end function
end module
