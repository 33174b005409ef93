"""Plans."""

from __future__ import annotations

import itertools
import secrets
import tempfile
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_args
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _c
from ._calls import Handle, StrPath, c_string, call, choice, copy_of
from ._frameworks import lies_on_gpu
from ._layout import scalar_type
from ._placed import dtype_name
from ._scatter import Scatterer, refuse_threads, replaces, runner_options
from ._sets import Indices, Sets, check_method_reads_points, integers, read_only
from ._source import Source

Method = Literal["grow", "greedy", "metis", "ordered", "quick", "quick-flat"]
Engine = Literal["auto", "colors", "tiles", "gather", "atomic"]
Op = Literal["add", "sum", "min", "max", "mean"]
Array = TypeVar("Array")

# A PyTorch operator takes no objects, so it names a plan by a key. The random start keeps a saved
# graph from finding another process's plan.
PLAN_OF_KEY: WeakValueDictionary[int, Plan] = WeakValueDictionary()
_keys = itertools.count(1 + secrets.randbits(48))


@dataclass(frozen=True)
class PlanInfo:
    """A plan's statistics, as in colorsched_plan_info."""

    method: str
    tiled: bool
    elements: int
    rows: int
    listed_entries: int
    colors: int
    largest_color: int
    smallest_color: int
    tile_colors: int
    lower_bound: int
    tiles: int
    max_steps: int
    tile_entries: int
    granule: int
    tiles_per_row: float


class Schedule(NamedTuple):
    """Per element. Two that share a row differ in tile color, or in step within one tile."""

    tile_color: Indices
    tile: Indices
    step: Indices


class Plan:
    """A conflict-free schedule for fixed indices. It is immutable, and threads may share it.

    `cells` lists each element's rows: an (elements, arity) array, lists of unequal length, or a
    flat array that `offsets` cuts into elements. It is copied. Keep a mesh's shape, since flat
    indices alone do not tell which entries belong together. The index -1 is padding, unless the
    plan is `strict`, as it is by default for flat indices with no `offsets`. Any other negative
    index is refused. `n_rows` is by default the highest index plus one. `points`, one per element
    or one per row, speed up the methods "grow" and "quick". The other options are those of
    colorsched_plan_options, and a method refuses those that it cannot obey.

    The default `method` is "grow". For `cells` on a GPU it is "quick", unless they are uint64 or
    come with options that only "grow" obeys: `effort`, `balance`, `threads`, or `tile_entries`
    above 8,128. A quick method plans such cells on their GPU, and gives the plan of the same
    indices on the host. It waits for the current stream, and keeps 8 bytes per index there, half of
    them outside the arrays' library. Scatters on that GPU never bring the indices to the host.
    These do, once: `info`, `schedule`, `colors`, `groups`, `verify`, `save`, pickling, copying,
    colorsched.torch.gather, and a scatter on another device.

    A worker that is forked from a process with threads runs on one CPU thread. Start workers with
    "spawn" to use more, or the GPU.
    """

    def __init__(
        self,
        cells: ArrayLike,
        *,
        offsets: ArrayLike | None = None,
        n_rows: int | None = None,
        strict: bool | None = None,
        method: Method | None = None,
        effort: int = 0,
        balance: bool = False,
        tile_entries: int = 0,
        granule: int = 1,
        points: ArrayLike | None = None,
        threads: int = 0,
    ) -> None:
        if method is None:
            needs_host = effort or balance or threads or tile_entries > _c.MAX_QUICK_TILE_ENTRIES
            stays = lies_on_gpu(cells) and dtype_name(cells) != "uint64" and not needs_host
            method = "quick" if stays else "grow"
        choice("method", method, get_args(Method))
        check_method_reads_points(method, points)
        options = _c.PlanOptions(
            method=_c.METHODS.index(method),
            effort=effort,
            balance=bool(balance),
            tile_entries=tile_entries,
            granule=granule,
            threads=threads,
        )
        if method in _c.QUICK_METHODS and lies_on_gpu(cells):
            refuse_threads(threads)
            self._adopt(Source.on_device((cells, offsets, points), n_rows, strict, options), method)
            return
        sets = Sets(cells, offsets, n_rows, strict)
        view = sets.view()
        if points is not None:
            packed = sets.element_points(points)
            view.points, view.point_dims = packed.ctypes.data, packed.shape[1]
        self._adopt(Source.on_host(Handle("plan_create", view, options), sets))

    def _adopt(self, source: Source, method: str | None = None) -> Plan:
        self._source = source
        self._method = method  # where `info` would bring the indices to the host
        self._key = next(_keys)
        PLAN_OF_KEY[self._key] = self
        self._scatterer = Scatterer(source.bind, source.shape, source.n_rows)
        return self

    @cached_property
    def info(self) -> PlanInfo:
        info = _c.PlanInfo()
        call("plan_describe", self._source.handle, info)
        figures = {field.name: getattr(info, field.name) for field in fields(PlanInfo)}
        figures.update(method=_c.METHODS[info.method], tiled=bool(info.tiled))
        return PlanInfo(**figures)

    @classmethod
    def load(
        cls,
        path: StrPath,
        cells: ArrayLike,
        *,
        offsets: ArrayLike | None = None,
        n_rows: int | None = None,
        strict: bool | None = None,
    ) -> Plan:
        """Reads a plan file, which holds no indices, and checks it against `cells`."""
        sets = Sets(cells, offsets, n_rows, strict)
        handle = Handle("plan_load", c_string(path), sets.view())
        return cls.__new__(cls)._adopt(Source.on_host(handle, sets))

    @classmethod
    def from_colors(
        cls,
        cells: ArrayLike,
        colors: ArrayLike,
        *,
        offsets: ArrayLike | None = None,
        n_rows: int | None = None,
        strict: bool | None = None,
    ) -> Plan:
        """Makes a flat plan of your own color per element. A conflict is a VerificationError."""
        sets = Sets(cells, offsets, n_rows, strict)
        labels = integers("colors", colors)
        if labels.shape != (sets.n_elements,):
            raise ValueError(f"`colors` has shape {labels.shape}; it must be ({sets.n_elements},)")
        coloring = _c.Coloring(n_elements=sets.n_elements, color=labels.ctypes.data)
        handle = Handle("plan_import", sets.view(), coloring)
        return cls.__new__(cls)._adopt(Source.on_host(handle, sets))

    def save(self, path: StrPath) -> None:
        """Writes a plan file, all or nothing. The command and the C library read it too."""
        call("plan_save", self._source.handle, c_string(path))

    @property
    def n_rows(self) -> int:
        return self._source.n_rows

    @cached_property
    def schedule(self) -> Schedule:
        """The plan's own labels. In a flat plan each element is a tile of one step."""
        lent = _c.Coloring()
        call("plan_tile_coloring", self._source.handle, lent)
        n = self.info.elements
        tile = copy_of(lent.tile, n) if lent.tile else np.arange(n, dtype=np.int32)
        step = copy_of(lent.step, n) if lent.step else np.zeros(n, np.int32)
        return Schedule(*map(read_only, (copy_of(lent.color, n), tile, step)))

    @cached_property
    def colors(self) -> Indices:
        """A color per element, from 0. In every plan, the elements of one color share no row.

        A tiled plan gets a color for each step of each tile color, so it has many: for few colors,
        plan with method="greedy".
        """
        call("plan_coloring", self._source.handle, lent := _c.Coloring())
        return read_only(copy_of(lent.color, lent.n_elements))

    def groups(self) -> list[Indices]:
        """The elements of each of `colors`, ascending."""
        by_color = np.argsort(self.colors, kind="stable").astype(np.int32)
        return np.split(by_color, np.cumsum(np.bincount(self.colors)))[:-1]

    def scatter(
        self,
        values: Array,
        out: Array | None = None,
        *,
        axis: int = 0,
        op: Op = "add",
        replace: bool = False,
        engine: Engine = "auto",
        threads: int = 0,
    ) -> Array:
        """Does `out[cells[e, c]] += values[e, c]` for every entry, and returns `out`.

        `values` has the shape of `cells`, of `cells` flattened, or (elements, 1), followed by the
        shape of a row of `out`, whose rows may form a grid in C order. With no elements, (0, 1, 3)
        reads as flat values unless `out` is (n_rows, 3). The axes before `axis` are a batch in
        both. `replace` ignores what the touched rows held, and a mean always does. Without `out`,
        the result holds the values' own sum, mean, minimum or maximum, and 0 in untouched rows.
        The bits do not depend on `threads`, which a GPU refuses. Those of "atomic" do not repeat.

        Types of 16 bits are combined in float32 or better, and rounded once; NumPy's bfloat16 is
        that of ml_dtypes. They and means run on the engine "gather", so not in an "ordered" plan.
        Complex types have no minimum or maximum. Integers wrap, and have no mean.

        The arrays are NumPy's, PyTorch's or CuPy's, and views work in place. One is copied only if
        the rows of its grid, or a row's scalars over the whole batch, are not evenly spaced, or if
        complex ones do not lie side by side. Nothing is converted, and these are refused: arrays
        that differ in dtype, library or device, overlap or are misaligned; an `out` that is
        read-only or may overlap itself; masked arrays; and tensors that are sparse, lazily
        conjugated or traced, require grad or have a tangent.

        The first call for a device, dtype, width and options builds what it needs, which stays as
        long as the plan. Calls release the GIL. On a GPU they join the current stream and do not
        wait, and those of one kind take turns, also across streams. To overlap them, give each
        stream a `copy.copy(plan)`. A CUDA graph can capture a call that was made once before. Keep
        the plan as long as the graph, and order replays against its other scatters yourself. A plan
        that was made or has run on a GPU must not be freed during a capture: that calls cudaFree.
        """
        replace = replaces(op, replace, out)
        result: Array = self._scatterer.scatter(values, out, axis, (op, replace, engine, threads))
        return result

    def verify(
        self,
        *,
        device: Literal["cpu", "cuda"] = "cpu",
        dtype: DTypeLike = np.float64,
        width: int = 1,
        op: Op = "add",
        replace: bool = False,
        engine: Engine = "auto",
        threads: int = 0,
    ) -> PlanInfo:
        """Checks the schedule, then such a scatter against a serial loop and the atomic engine.

        It takes reals and integers of 32 or 64 bits, and no mean.
        Raises VerificationError on a failure, and otherwise returns `info`.
        """
        name = scalar_type("dtype", np.dtype(dtype))
        how = runner_options(device, name, width, (op, replace, engine, threads))
        call("verify_plan", self._source.handle, self._source.sets.view(), how, None)
        return self.info

    def __reduce__(self) -> tuple[Any, ...]:
        """Also for `copy.copy`, whose result so shares no memory, and takes no turns, with this."""
        sets = self._source.sets
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "plan"))
            return _unpickle, (path.read_bytes(), sets.cells, sets.offsets, self.n_rows)

    def __repr__(self) -> str:
        source, method = self._source, self._method or self.info.method
        return f"<colorsched.Plan: {source.n_elements} elements, {source.n_rows} rows, {method}>"


def _unpickle(content: bytes, cells: Indices, offsets: Indices | None, n_rows: int) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "plan")).write_bytes(content)
        # The indices have passed as strict a test as their owner asked for.
        return Plan.load(path, cells, offsets=offsets, n_rows=n_rows, strict=False)
