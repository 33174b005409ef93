! The one module to use. It passes on the names of iso_c_binding too.
module colorsched
  use colorsched_types
  use colorsched_errors, only: colorsched_message, colorsched_version
  use colorsched_sets_i32
  use colorsched_sets_i64
  use colorsched_sets_at
  use colorsched_plans, only: colorsched_plan, colorsched_sets_describe, colorsched_plan_create, &
    colorsched_plan_import, colorsched_plan_destroy, colorsched_plan_check, colorsched_plan_shape, &
    colorsched_plan_describe, colorsched_plan_reorder, colorsched_plan_save, colorsched_plan_load, &
    colorsched_plan_schedule, colorsched_plan_tile_schedule, colorsched_first_tile, &
    colorsched_first_step, colorsched_first_place, colorsched_element_at
  use colorsched_runners, only: colorsched_runner, colorsched_runner_create, &
    colorsched_runner_create_from_sets, colorsched_runner_create_sharing, &
    colorsched_runner_replan, colorsched_runner_replan_status, colorsched_runner_live_schedules, &
    colorsched_runner_set_scratch, colorsched_runner_destroy, colorsched_runner_describe
  use colorsched_order_free, only: colorsched_order_free_workspace, &
    colorsched_order_free_scatter, colorsched_order_free_status
  use colorsched_reductions, only: colorsched_reduce, colorsched_dot
  use colorsched_matrices, only: colorsched_matrix, colorsched_matrix_create, &
    colorsched_matrix_destroy, colorsched_matrix_describe, colorsched_matrix_pattern, &
    colorsched_matrix_assemble
  use colorsched_assemblies_f64
  use colorsched_assemblies_f32
  use colorsched_assemblies_complex_f64
  use colorsched_assemblies_complex_f32
  use colorsched_bounds
  use colorsched_arrays_f64
  use colorsched_arrays_f32
  use colorsched_arrays_i32
  use colorsched_arrays_i64
  use colorsched_callbacks, only: colorsched_filler, colorsched_updater, colorsched_accumulate, &
    colorsched_for_each, colorsched_assemble
  use colorsched_calls, only: colorsched_view, colorsched_plan_update, colorsched_plan_verify_update
  use colorsched_calls_f64
  use colorsched_calls_f32
  use colorsched_calls_i32
  use colorsched_calls_i64
  use colorsched_calls_complex_f64
  use colorsched_calls_complex_f32
  implicit none
end module
