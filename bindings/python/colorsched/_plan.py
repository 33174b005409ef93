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
from ._scatter import Scatterer, refuse_threads, replaces, runner_options
from ._sets import Indices, Sets, check_method_reads_points, integers, read_only
from ._sources import DeviceSource, HostSource, Source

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
    flat array that `offsets` cuts into elements. It is copied. The index -1 is padding, unless
    the plan is `strict`, as it is by default for flat indices with no `offsets`. Any other negative
    index is refused. `n_rows` is by default the highest index plus one. `points`, one per element
    or one per row, speed up tiling. The other options are those of colorsched_plan_options.

    A quick method plans `cells` that lie on a GPU there, and scatters never bring them to the host.
    """

    def __init__(
        self,
        cells: ArrayLike,
        *,
        offsets: ArrayLike | None = None,
        n_rows: int | None = None,
        strict: bool | None = None,
        method: Method = "grow",
        effort: int = 0,
        balance: bool = False,
        tile_entries: int = 0,
        granule: int = 1,
        points: ArrayLike | None = None,
        threads: int = 0,
    ) -> None:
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
            self._adopt(DeviceSource((cells, offsets, points), n_rows, strict, options))
            return
        sets = Sets(cells, offsets, n_rows, strict)
        view = sets.view()
        if points is not None:
            packed = sets.element_points(points)
            view.points, view.point_dims = packed.ctypes.data, packed.shape[1]
        self._adopt(HostSource(sets, Handle("plan_create", view, options)))

    def _adopt(self, source: Source) -> Plan:
        self._source = source
        self._key = next(_keys)
        PLAN_OF_KEY[self._key] = self
        self._scatterer = Scatterer(source.make_runner, source.shape, source.n_rows)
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
        return cls.__new__(cls)._adopt(HostSource(sets, handle))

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
        return cls.__new__(cls)._adopt(HostSource(sets, handle))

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
        shape of a row of `out`, whose rows may form a grid. The axes before `axis` are a batch in
        both. They are NumPy, PyTorch or CuPy arrays, copied only if the library cannot walk their
        strides. On a GPU the work joins the current stream. `replace` ignores what the touched
        rows held. Without `out`, the result holds the values' own sum, mean, minimum or maximum,
        and 0 in untouched rows.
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

        Raises VerificationError on a failure, and otherwise returns `info`.
        """
        name = scalar_type("dtype", np.dtype(dtype))
        how = runner_options(device, name, width, (op, replace, engine, threads))
        call("verify_plan", self._source.handle, self._source.sets.view(), how, None)
        return self.info

    def __copy__(self) -> Plan:
        """The same plan with runners of its own."""
        return type(self).__new__(type(self))._adopt(self._source)

    def __reduce__(self) -> tuple[Any, ...]:
        sets = self._source.sets
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "plan"))
            return _unpickle, (path.read_bytes(), sets.cells, sets.offsets, self.n_rows)

    def __repr__(self) -> str:
        source = self._source
        method = source.method if isinstance(source, DeviceSource) else self.info.method
        return f"<colorsched.Plan: {source.n_elements} elements, {source.n_rows} rows, {method}>"


def _unpickle(content: bytes, cells: Indices, offsets: Indices | None, n_rows: int) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "plan")).write_bytes(content)
        # The indices have passed as strict a test as their owner asked for.
        return Plan.load(path, cells, offsets=offsets, n_rows=n_rows, strict=False)
