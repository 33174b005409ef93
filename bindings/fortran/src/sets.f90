! Write sets. The generic names of these modules merge where both are used.
module colorsched_sets_i32
  use colorsched_types
  implicit none
  integer, parameter :: INDEX_KIND = c_int32_t, INDEX_TYPE = COLORSCHED_I32
  include 'sets.inc'
end module

module colorsched_sets_i64
  use colorsched_types
  implicit none
  integer, parameter :: INDEX_KIND = c_int64_t, INDEX_TYPE = COLORSCHED_I64
  include 'sets.inc'
end module
