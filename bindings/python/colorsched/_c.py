"""The C API as ctypes sees it. tests/test_header.py holds all of this against colorsched.h."""

import ctypes
from ctypes import POINTER, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_uint32 as u32
from typing import Any, ClassVar

from ._loading import load

# Each name stands at the place of its value.
STATUSES = (
    *("ok", "invalid", "limit", "unsupported", "conflict", "mismatch", "stale", "damaged"),
    *("memory", "device", "io", "callback", "recompile"),
)
TYPES = ("float64", "float32", "int32", "int64", "float16", "bfloat16", "complex128", "complex64")
DEVICES = ("cpu", "cuda")
QUICK_METHODS = ("quick", "quick-flat")
METHODS = ("grow", "greedy", "metis", "ordered", "imported", *QUICK_METHODS)
ENGINES = ("auto", "colors", "tiles", "gather", "atomic", "strands")
CELLS = ("auto", "all", "highest")
OPS = ("add", "min", "max", "mean")
ON_BAD_FAIL, ON_BAD_ASSERT, ON_BAD_DEFER, ON_BAD_SKIP = range(4)

USE_SCATTER = 1
ANY_COUNT = 0
BROADCAST = -(2**63)
MAX_COUNT = 2**31 - 1
MAX_QUICK_TILE_ENTRIES = 8128
MAX_SEPARATE = 9
NAME_SIZE = 128
REDUCE_BYTES = 20480


def fields(*runs: tuple[Any, str]) -> list[tuple[str, Any]]:
    """The fields of a struct, from runs of names that share a type."""
    return [(name, kind) for kind, names in runs for name in names.split()]


class Struct(ctypes.Structure):
    """Starts as the C struct's *_defaults() does."""

    defaults: ClassVar[dict[str, int]] = {}

    def __init__(self, **given: Any) -> None:
        super().__init__()
        for name, value in {**self.defaults, **given}.items():
            try:
                setattr(self, name, value)
            except TypeError:
                raise TypeError(f"`{name}` cannot be a {type(value).__name__}") from None
            stored = getattr(self, name)
            if isinstance(stored, int) and stored != value:  # ctypes wraps in silence
                raise ValueError(f"`{name}` is {value}, which is out of range")


class Error(ctypes.Structure):
    _fields_ = fields(
        (i64, "element other_element row"), (c_int, "status"), (c_char * 996, "message")
    )


class Bound(ctypes.Structure):
    _fields_ = fields(
        (c_double, "largest"),
        (i64, "count"),
        (c_double, "tick per_tick shift"),
        (c_void_p, "report"),
        (c_int, "device"),
    )


class BoundUsage(ctypes.Structure):
    _fields_ = fields((c_double, "value sum share"))


class Sets(Struct):
    defaults: ClassVar = {"index_type": TYPES.index("int32"), "offset_type": TYPES.index("int32")}
    _fields_ = fields(
        (i64, "n_elements n_rows"),
        (c_void_p, "indices offsets"),
        (i64, "arity element_stride corner_stride"),
        (c_int, "index_type offset_type"),
        (i32, "base point_dims"),
        (c_void_p, "points"),
        (i32, "grid_dims"),
        (i32 * 3, "periodic"),
        (i64 * 3, "grid extent anchor"),
        (i32, "strict"),
        (c_int, "on_bad_index device"),
        (c_void_p, "stream"),
    )


class PlanOptions(Struct):
    defaults: ClassVar = {"granule": 1}
    _fields_ = fields(
        (c_int, "method"), (i32, "effort balance threads"), (i64, "tile_entries granule")
    )


class PlanInfo(Struct):
    _fields_ = fields(
        (c_int, "method"),
        (i32, "tiled"),
        (i64, "elements rows listed_entries colors largest_color smallest_color tile_colors"),
        (i64, "lower_bound tiles max_steps tile_entries granule"),
        (c_double, "tiles_per_row"),
    )


class Coloring(Struct):
    defaults: ClassVar = {"granule": 1}
    _fields_ = fields((i64, "n_elements"), (c_void_p, "color tile step"), (i64, "granule"))


class RunnerOptions(Struct):
    defaults: ClassVar = {"width": 1, "uses": USE_SCATTER}  # C's default is every use
    _fields_ = fields(
        (c_int, "device type"),
        (i64, "width"),
        (c_int, "engine op"),
        (i32, "replace threads"),
        (u32, "uses"),
        (i32, "caller_scratch"),
        (c_void_p, "allocate release allocator_context"),
        (i64, "max_elements max_entries max_arity max_rows"),
        (i32, "bounded"),
    )


class OrderFreeOptions(Struct):
    defaults: ClassVar = {"width": 1}
    _fields_ = fields(
        (c_int, "device type op"),
        (i32, "replace"),
        (i64, "width"),
        (i32, "threads"),
        (c_void_p, "kept_sort"),
        (c_size_t, "kept_sort_bytes"),
    )


class RunnerInfo(Struct):
    _fields_ = fields(
        (c_int, "scatter_engine accumulate_engine"),
        (i32, "repeats threads"),
        (i64, "table_bytes scratch_bytes"),
        (c_char_p, "scatter_engine_name accumulate_engine_name for_each_engine_name"),
        (c_char_p, "update_engine_name heavy_engine_name last_engine_name"),
    )


class Array(Struct):
    _fields_ = fields(
        (c_void_p, "data"),
        (i64, "stride component_stride element_stride"),
        (c_void_p * MAX_SEPARATE, "separate"),
    )


class Output(Struct):
    defaults: ClassVar = {"width": 1}
    _fields_ = fields(
        (Array, "rows"),
        (c_int, "type"),
        (i64, "width"),
        (c_int, "op"),
        (i32, "replace"),
        (c_int, "engine"),
        (i32, "threads on_cpu"),
    )


class FetchOptions(Struct):
    defaults: ClassVar = {"row_bytes": 8, "n_batches": 1}
    _fields_ = fields(
        (i64, "row_bytes row_stride_bytes n_batches batch_stride_bytes"),
        (i32, "threads"),
        (c_void_p, "indices_are_good"),
    )


class InputOptions(Struct):
    _fields_ = fields(
        (c_char_p, "format"),
        (c_void_p, "boxes"),
        (i32, "geometry"),
        (c_char_p, "columns"),
        (i64, "skip_lines"),
        (c_int, "cells"),
        (i32, "strict no_ties has_padding"),
        (i64, "padding"),
    )


class InputInfo(Struct):
    _fields_ = fields((i64, "tied_rows cells_left_out"), (i32, "is_mesh"))


class Geometry(Struct):
    _fields_ = fields((i64, "dimension"), (c_void_p, "points cell_type corner_start corners"))


class Csr(Struct):
    defaults: ClassVar = {"offset_type": TYPES.index("int32"), "column_type": TYPES.index("int32")}
    _fields_ = fields(
        (i64, "n_rows n_columns"),
        (c_void_p, "offsets columns"),
        (c_int, "offset_type column_type"),
        (i64, "base"),
        (c_int, "device"),
    )


class MatrixOptions(Struct):
    defaults: ClassVar = {"row_block": 1, "column_block": 1}
    _fields_ = fields(
        (i64, "row_block column_block"),
        (c_int, "storage"),
        (c_void_p, "pattern"),
        (i32, "full_diagonal pattern_only on_gpu threads"),
        (i64, "max_stored_bytes"),
    )


class Assembly(Struct):
    _fields_ = fields(
        (c_int, "type"),
        (c_void_p, "values rhs"),
        (i32, "add column_major"),
        (c_int, "engine"),
        (i32, "threads"),
    )


def fallible(*arguments: Any) -> tuple[Any, ...]:
    return (c_int, *arguments, POINTER(Error))


MADE = POINTER(c_void_p)
SETS = POINTER(Sets)
HOW = POINTER(RunnerOptions)
ORDER_FREE = POINTER(OrderFreeOptions)
BOUND = POINTER(Bound)
ARRAY = POINTER(Array)
ALLOCATE = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t)

# The result, then the arguments.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "plan_create": fallible(SETS, POINTER(PlanOptions), MADE),
    "plan_import": fallible(SETS, POINTER(Coloring), MADE),
    "plan_load": fallible(c_char_p, SETS, MADE),
    "plan_save": fallible(c_void_p, c_char_p),
    "plan_describe": fallible(c_void_p, POINTER(PlanInfo)),
    "plan_coloring": fallible(c_void_p, POINTER(Coloring)),
    "plan_tile_coloring": fallible(c_void_p, POINTER(Coloring)),
    "plan_scatter_strided": fallible(c_void_p, ARRAY, POINTER(Output), c_void_p),
    "plan_destroy": (None, c_void_p),
    "verify_plan": fallible(c_void_p, SETS, HOW, c_void_p),
    "runner_create": fallible(c_void_p, HOW, MADE),
    "runner_create_from_sets": fallible(SETS, POINTER(PlanOptions), HOW, MADE),
    "runner_replan": fallible(c_void_p, SETS, c_void_p),
    "runner_replan_status": fallible(c_void_p, c_void_p),
    "runner_describe": fallible(c_void_p, POINTER(RunnerInfo)),
    "runner_set_scratch": fallible(c_void_p, c_void_p, c_size_t),
    "runner_destroy": (None, c_void_p),
    "scatter_strided": fallible(c_void_p, ARRAY, ARRAY, c_void_p),
    "order_free_workspace": fallible(SETS, ORDER_FREE, POINTER(c_size_t)),
    "kept_sort_bytes": (c_size_t, i64, i64),
    "order_free_scatter_strided": fallible(
        SETS, ORDER_FREE, ARRAY, ARRAY, c_void_p, c_size_t, c_void_p
    ),
    "order_free_status": fallible(SETS, c_void_p, c_void_p),
    "fetch_rows": fallible(SETS, POINTER(FetchOptions), c_void_p, c_void_p, c_void_p),
    "reduce": fallible(ORDER_FREE, i64, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "dot": fallible(ORDER_FREE, i64, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "bound_create": fallible(c_int, c_double, i64, BOUND),
    "bound_round_values": fallible(BOUND, i64, c_void_p, c_void_p),
    "bound_round_sums": fallible(BOUND, i64, c_void_p, c_void_p),
    "bound_status": fallible(BOUND, POINTER(c_double), c_void_p),
    "bound_used": fallible(BOUND, POINTER(BoundUsage), c_void_p),
    "bound_destroy": (None, BOUND),
    "input_read": fallible(c_char_p, POINTER(InputOptions), MADE),
    "input_sets": (SETS, c_void_p),
    "input_ties": (c_void_p, c_void_p),
    "input_describe": fallible(c_void_p, POINTER(InputInfo)),
    "input_format": (c_char_p, c_void_p),
    "input_warning": (c_char_p, c_void_p, i64),
    "input_row_name": (c_char_p, c_void_p, i64, c_char_p),
    "input_element_name": (c_char_p, c_void_p, i64, c_char_p),
    "input_geometry": fallible(c_void_p, POINTER(Geometry)),
    "input_destroy": (None, c_void_p),
    "matrix_create": fallible(SETS, SETS, POINTER(MatrixOptions), MADE),
    "matrix_pattern": fallible(c_void_p, POINTER(Csr)),
    "matrix_assemble": fallible(c_void_p, POINTER(Assembly), c_void_p, c_void_p, c_void_p),
    "matrix_slots": fallible(c_void_p, SETS),
    "matrix_destroy": (None, c_void_p),
}

library = load("libcolorsched.so")
_readers = load("libcolorsched_files.so")
for _name, _signature in FUNCTIONS.items():
    _function = getattr(_readers if _name.startswith("input_") else library, f"colorsched_{_name}")
    setattr(library, f"colorsched_{_name}", _function)
    _function.restype, _function.argtypes = _signature[0], _signature[1:]
