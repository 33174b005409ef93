! The constants and structs of the C headers, field by field, and their defaults.
module colorsched_types
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: COLORSCHED_VERSION_MAJOR = 2, COLORSCHED_VERSION_MINOR = 0, &
    COLORSCHED_VERSION_PATCH = 0
  integer(c_int), parameter :: COLORSCHED_MAX_COUNT = huge(0_c_int32_t), &
    COLORSCHED_MAX_TILE_ENTRIES = 16384, COLORSCHED_MAX_QUICK_TILE_ENTRIES = 8128, &
    COLORSCHED_MAX_THREADS = 1024, &
    COLORSCHED_MAX_WIDTH = 2**24, COLORSCHED_MAX_SEPARATE = 9, COLORSCHED_ALIGNMENT = 16, &
    COLORSCHED_REDUCE_BYTES = 20480, COLORSCHED_ANY_COUNT = 0
  integer(c_int64_t), parameter :: COLORSCHED_BROADCAST = ibset(0_c_int64_t, 63)

  enum, bind(c)
    enumerator :: COLORSCHED_OK = 0, COLORSCHED_ERROR_INVALID, COLORSCHED_ERROR_LIMIT, &
      COLORSCHED_ERROR_UNSUPPORTED, COLORSCHED_ERROR_CONFLICT, COLORSCHED_ERROR_MISMATCH, &
      COLORSCHED_ERROR_STALE, COLORSCHED_ERROR_DAMAGED, COLORSCHED_ERROR_MEMORY, &
      COLORSCHED_ERROR_DEVICE, COLORSCHED_ERROR_IO, COLORSCHED_ERROR_CALLBACK, &
      COLORSCHED_ERROR_RECOMPILE
    enumerator :: COLORSCHED_F64 = 0, COLORSCHED_F32, COLORSCHED_I32, COLORSCHED_I64
    enumerator :: COLORSCHED_F16, COLORSCHED_BF16, COLORSCHED_COMPLEX_F64, COLORSCHED_COMPLEX_F32
    enumerator :: COLORSCHED_CPU = 0, COLORSCHED_CUDA
    enumerator :: COLORSCHED_ON_BAD_FAIL = 0, COLORSCHED_ON_BAD_ASSERT, COLORSCHED_ON_BAD_DEFER, &
      COLORSCHED_ON_BAD_SKIP
    enumerator :: COLORSCHED_GROW = 0, COLORSCHED_GREEDY, COLORSCHED_METIS, COLORSCHED_ORDERED, &
      COLORSCHED_IMPORTED, COLORSCHED_QUICK, COLORSCHED_QUICK_FLAT
    enumerator :: COLORSCHED_ENGINE_AUTO = 0, COLORSCHED_ENGINE_COLORS, COLORSCHED_ENGINE_TILES, &
      COLORSCHED_ENGINE_GATHER, COLORSCHED_ENGINE_ATOMIC, COLORSCHED_ENGINE_STRANDS
    enumerator :: COLORSCHED_ADD = 0, COLORSCHED_MIN, COLORSCHED_MAX, COLORSCHED_MEAN
    enumerator :: COLORSCHED_STORAGE_CSR = 0, COLORSCHED_STORAGE_BSR, &
      COLORSCHED_STORAGE_BSR_BY_COLUMNS
    enumerator :: COLORSCHED_OWNER_ROW = 0, COLORSCHED_OWNER_ELEMENT, COLORSCHED_OWNER_GRANULE
    enumerator :: COLORSCHED_USE_SCATTER = 1, COLORSCHED_USE_ACCUMULATE = 2, &
      COLORSCHED_USE_EXCLUSIVE = 4, COLORSCHED_USE_APPLY = 8, COLORSCHED_USE_ALL = 15, &
      COLORSCHED_USE_ASSEMBLE = 16, COLORSCHED_USE_TEAM_ASSEMBLE = 32
  end enum

  type, bind(c) :: colorsched_error
    integer(c_int64_t) :: element = -1, other_element = -1, row = -1
    integer(c_int) :: status = COLORSCHED_OK
    character(kind=c_char) :: message(996) = c_null_char
  end type

  type, bind(c) :: colorsched_sets
    integer(c_int64_t) :: n_elements = 0, n_rows = 0
    type(c_ptr) :: indices = c_null_ptr, offsets = c_null_ptr
    integer(c_int64_t) :: arity = 0, element_stride = 0, corner_stride = 0
    integer(c_int) :: index_type = COLORSCHED_I32, offset_type = COLORSCHED_I32
    integer(c_int32_t) :: base = 1, point_dims = 0
    type(c_ptr) :: points = c_null_ptr
    integer(c_int32_t) :: grid_dims = 0, periodic(3) = 0
    integer(c_int64_t) :: grid(3) = 0, extent(3) = 0, anchor(3) = 0
    integer(c_int32_t) :: strict = 0
    integer(c_int) :: on_bad_index = COLORSCHED_ON_BAD_FAIL, device = COLORSCHED_CPU
    type(c_ptr) :: stream = c_null_ptr
  end type

  type, bind(c) :: colorsched_sets_info
    integer(c_int64_t) :: elements = 0, listed_entries = 0, entries = 0, rows_touched = 0, &
      max_row_degree = 0, min_arity = 0, max_arity = 0
  end type

  type, bind(c) :: colorsched_plan_options
    integer(c_int) :: method = COLORSCHED_GROW
    integer(c_int32_t) :: effort = 0, balance = 0, threads = 0
    integer(c_int64_t) :: tile_entries = 0, granule = 1
  end type

  type, bind(c) :: colorsched_shape
    integer(c_int64_t) :: n_elements = 0, arity = 0, n_entries = 0, n_rows = 0
  end type

  type, bind(c) :: colorsched_coloring
    integer(c_int64_t) :: n_elements = 0
    type(c_ptr) :: color = c_null_ptr, tile = c_null_ptr, step = c_null_ptr
    integer(c_int64_t) :: granule = 1
  end type

  type, bind(c) :: colorsched_plan_info
    integer(c_int) :: method = 0
    integer(c_int32_t) :: tiled = 0
    integer(c_int64_t) :: elements = 0, rows = 0, listed_entries = 0, colors = 0, &
      largest_color = 0, smallest_color = 0, tile_colors = 0, lower_bound = 0, tiles = 0, &
      max_steps = 0, tile_entries = 0, granule = 0
    real(c_double) :: tiles_per_row = 0
  end type

  type, bind(c) :: colorsched_schedule
    integer(c_int64_t) :: n_colors = 0, n_tiles = 0, n_steps = 0, n_elements = 0
    type(c_ptr) :: color_start = c_null_ptr, tile_start = c_null_ptr, step_start = c_null_ptr, &
      elements = c_null_ptr
  end type

  type, bind(c) :: colorsched_runner_options
    integer(c_int) :: device = COLORSCHED_CPU, type = COLORSCHED_F64
    integer(c_int64_t) :: width = 1
    integer(c_int) :: engine = COLORSCHED_ENGINE_AUTO, op = COLORSCHED_ADD
    integer(c_int32_t) :: replace = 0, threads = 0
    integer(c_int32_t) :: uses = COLORSCHED_USE_ALL, caller_scratch = 0
    type(c_funptr) :: allocate = c_null_funptr, release = c_null_funptr
    type(c_ptr) :: allocator_context = c_null_ptr
    integer(c_int64_t) :: max_elements = 0, max_entries = 0, max_arity = 0, max_rows = 0
    integer(c_int32_t) :: bounded = 0
  end type

  type, bind(c) :: colorsched_runner_info
    integer(c_int) :: scatter_engine = 0, accumulate_engine = 0
    integer(c_int32_t) :: repeats = 0, threads = 0
    integer(c_int64_t) :: table_bytes = 0, scratch_bytes = 0
    type(c_ptr) :: scatter_engine_name = c_null_ptr, accumulate_engine_name = c_null_ptr, &
      for_each_engine_name = c_null_ptr, update_engine_name = c_null_ptr, &
      heavy_engine_name = c_null_ptr, last_engine_name = c_null_ptr
  end type

  type, bind(c) :: colorsched_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: stride = 0, component_stride = 0, element_stride = 0
    type(c_ptr) :: separate(COLORSCHED_MAX_SEPARATE) = c_null_ptr
  end type

  type, bind(c) :: colorsched_csr
    integer(c_int64_t) :: n_rows = 0, n_columns = 0
    type(c_ptr) :: offsets = c_null_ptr, columns = c_null_ptr
    integer(c_int) :: offset_type = COLORSCHED_I32, column_type = COLORSCHED_I32
    integer(c_int64_t) :: base = 1
    integer(c_int) :: device = COLORSCHED_CPU
  end type

  type, bind(c) :: colorsched_matrix_options
    integer(c_int64_t) :: row_block = 1, column_block = 1
    integer(c_int) :: storage = COLORSCHED_STORAGE_CSR
    type(c_ptr) :: pattern = c_null_ptr
    integer(c_int32_t) :: full_diagonal = 0, pattern_only = 0, on_gpu = 0, threads = 0
    integer(c_int64_t) :: max_stored_bytes = 0
  end type

  type, bind(c) :: colorsched_matrix_info
    integer(c_int64_t) :: n_elements = 0, n_rows = 0, n_columns = 0, n_values = 0, &
      element_matrix_values = 0, element_vector_values = 0, table_bytes = 0, stored_bytes = 0
    integer(c_int32_t) :: recomputed = 0
    integer(c_int) :: device = COLORSCHED_CPU
  end type

  type, bind(c) :: colorsched_assembly
    integer(c_int) :: type = COLORSCHED_F64
    type(c_ptr) :: values = c_null_ptr, rhs = c_null_ptr
    integer(c_int32_t) :: add = 0, column_major = 1
    integer(c_int) :: engine = COLORSCHED_ENGINE_AUTO
    integer(c_int32_t) :: threads = 0
  end type

  type, bind(c) :: colorsched_bound
    real(c_double) :: largest = 0
    integer(c_int64_t) :: count = 0
    real(c_double) :: tick = 0, per_tick = 0, shift = 0
    type(c_ptr) :: report = c_null_ptr
    integer(c_int) :: device = COLORSCHED_CPU
  end type

  type, bind(c) :: colorsched_bound_usage
    real(c_double) :: value = 0, sum = 0, share = 0
  end type

contains

  pure type(colorsched_sets) function colorsched_sets_defaults() result(made)
    made = colorsched_sets()
  end function

  pure type(colorsched_sets_info) function colorsched_sets_info_defaults() result(made)
    made = colorsched_sets_info()
  end function

  pure type(colorsched_plan_options) function colorsched_plan_options_defaults() result(made)
    made = colorsched_plan_options()
  end function

  pure type(colorsched_coloring) function colorsched_coloring_defaults() result(made)
    made = colorsched_coloring()
  end function

  pure type(colorsched_plan_info) function colorsched_plan_info_defaults() result(made)
    made = colorsched_plan_info()
  end function

  pure type(colorsched_schedule) function colorsched_schedule_defaults() result(made)
    made = colorsched_schedule()
  end function

  pure type(colorsched_runner_options) function colorsched_runner_defaults() result(made)
    made = colorsched_runner_options()
  end function

  pure type(colorsched_csr) function colorsched_csr_defaults() result(made)
    made = colorsched_csr()
  end function

  pure type(colorsched_matrix_options) function colorsched_matrix_options_defaults() result(made)
    made = colorsched_matrix_options()
  end function

  pure type(colorsched_assembly) function colorsched_assembly_into(type, values, rhs) result(made)
    integer(c_int), intent(in) :: type
    type(c_ptr), intent(in) :: values, rhs
    made = colorsched_assembly(type, values, rhs)
  end function

  pure type(colorsched_runner_info) function colorsched_runner_info_defaults() result(made)
    made = colorsched_runner_info()
  end function
end module
