"""Write sets that are copied, checked and planned on the device where they lie."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from . import _c
from ._frameworks import Framework, GpuFramework, framework_of, to_numpy
from ._sets import check_cells_shape, check_points_shape, flatten, is_ragged, is_strict

REAL_TYPES = ("float", "bfloat", "int", "uint")


def dtype_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def integer_type(argument: str, array: Any) -> str:
    name = dtype_name(array)
    if prod(array.shape) and (name == "uint64" or not name.startswith(("int", "uint"))):
        raise TypeError(f"`{argument}` must hold integers that fit in int64, not {name}")
    return name


@dataclass(frozen=True)
class Home:
    """The framework and device of some arrays."""

    framework: Framework
    device: int

    @staticmethod
    def of(given: object) -> "Home":
        framework = framework_of(given)
        return Home(framework, framework.device_of(given)) if framework else Home.of(np.empty(0))

    @property
    def gpu(self) -> GpuFramework | None:
        return self.framework.gpu(self.device)

    @property
    def kind(self) -> int:
        return _c.DEVICES.index("cuda" if self.gpu else "cpu")

    @contextmanager
    def entered(self) -> Iterator[int]:
        """Makes the device current, and gives its current cudaStream_t."""
        if gpu := self.gpu:
            with gpu.on_device(self.device):
                yield gpu.current_stream(self.device)[0]
        else:
            yield 0

    def is_capturing(self) -> bool:
        return bool((gpu := self.gpu) and gpu.is_capturing(gpu.current_stream(self.device)[1]))

    def refuse_capture(self, what: str) -> None:
        if self.is_capturing():
            raise RuntimeError(f"{what} waits for the GPU, which a CUDA graph cannot capture")

    def refuse_first_scatter(self) -> None:
        if self.is_capturing():
            raise RuntimeError(
                "the first scatter of its kind allocates, which a CUDA graph cannot capture: make "
                "the same call once before the capture"
            )

    def take(self, given: Any) -> Any:
        """Gives an array that lies here, and copies only one that does not."""
        if framework_of(given) is not self.framework:
            given = np.array(to_numpy(given))
        return self.framework.on(self.device, given)

    def take_integers(self, argument: str, given: Any) -> Any:
        array = self.take(given)
        integer_type(argument, array)
        return array


class Given(NamedTuple):
    """A caller's arrays, of sound shapes and types."""

    cells: Any
    offsets: Any | None
    points: Any | None

    @staticmethod
    def at(home: Home, cells: Any, offsets: Any | None, points: Any | None) -> "Given":
        if offsets is None and is_ragged(cells):
            cells, offsets = flatten(cells)
        cells = home.take_integers("cells", cells)
        if offsets is not None:
            offsets = home.take_integers("offsets", offsets)
            if tuple(offsets.shape) == (0,):
                raise ValueError("`offsets` is empty; it must start with 0")
        check_cells_shape(cells, offsets)
        return Given(cells, offsets, None if points is None else home.take(points))

    @property
    def n_elements(self) -> int:
        return len(self.cells) if self.offsets is None else len(self.offsets) - 1

    @property
    def n_entries(self) -> int:
        return prod(self.cells.shape)

    def max_arity(self) -> int:
        """With offsets it waits for the device."""
        if self.offsets is None:
            return prod(self.cells.shape[1:])
        lengths = self.offsets[1:] - self.offsets[:-1]
        return min(max(int(lengths.max()), 0), self.n_entries) if self.n_elements else 0


class Capacity(NamedTuple):
    elements: int
    entries: int
    arity: int


class PlacedSets:
    """Copies of a caller's arrays. They keep their addresses, so a CUDA graph may refill them.

    Indices take 64 bits, since a bad one could pass for a good one in 32.
    """

    def __init__(self, home: Home, capacity: Capacity, n_rows: int, strict: bool | None) -> None:
        self.home = home
        self.capacity = capacity
        self.n_rows = n_rows
        self._strict = strict
        self.held = Given(None, None, None)
        self._rooms: dict[str, Any] = {}
        self._addresses: dict[str, int] = {}

    @property
    def is_strict(self) -> bool:
        return is_strict(self._strict, self.held.cells, self.held.offsets)

    def check_points(self, given: Given) -> None:
        if given.points is not None:
            check_points_shape(tuple(given.points.shape), given.n_elements, self.n_rows)
            if not (name := dtype_name(given.points)).startswith(REAL_TYPES):
                raise TypeError(f"`points` must hold real numbers, not {name}")

    def fill(self, given: Given) -> None:
        """Call it with the home entered, for arrays within the capacity and checked points."""
        n = given.n_elements
        cells = self._part("cells", self.capacity.entries, "int64", given.cells.shape)
        cells[...] = given.cells
        offsets = points = None
        if given.offsets is not None:
            offsets = self._part("offsets", self.capacity.elements + 1, "int64", (n + 1,))
            offsets[...] = given.offsets
        if given.points is not None:
            shape = n, given.points.shape[1]
            points = self._part("points", 3 * self.capacity.elements, "float64", shape)
            if len(given.points) == n:
                points[...] = given.points
            else:
                self._average(given.points, cells, offsets, points)
        self.held = Given(cells, offsets, points)

    def mark_bad_offsets(self) -> None:
        """C does not know the length of the cells, so it would drop their rest, or read past them.

        Offsets that do not fit them get a first one of -1. C reports that as it does any other
        fault, so nothing waits here.
        """
        cells, offsets, _ = self.held
        if offsets is None:
            return
        first, end = offsets[:1], offsets[-1:]
        if self.is_strict:
            misfit = end != len(cells)
        else:
            is_rest = self.home.framework.arange(self.home.device, len(cells)) >= end
            misfit = (end > len(cells)) | (is_rest & (cells != -1)).any()
        first[...] = misfit | (first != 0)
        first *= -1

    def _part(self, name: str, most: int, dtype: str, shape: tuple[int, ...]) -> Any:
        if name not in self._rooms:
            framework = self.home.framework
            room = framework.flat_zeros(self.home.device, max(most, 1), dtype)
            self._addresses[name] = framework.address(room)
            self._rooms[name] = room
        return self._rooms[name][: prod(shape)].reshape(shape)

    def _average(self, row_points: Any, cells: Any, offsets: Any | None, means: Any) -> None:
        """Adds corner by corner, which gives the bits of Sets.element_points on every device."""
        module = self.home.framework.module
        means[...] = 0
        counts = module.zeros_like(means)
        n_corners = prod(cells.shape[1:]) if offsets is None else self.capacity.arity
        for corner in range(n_corners if self.n_rows and prod(cells.shape) else 0):
            if offsets is None:
                rows = cells.reshape(-1, n_corners)[:, corner]
            else:
                at = offsets[:-1] + corner
                rows = module.where(at < offsets[1:], cells[at.clip(0, len(cells) - 1)], -1)
            listed = ((rows >= 0) & (rows < self.n_rows))[:, None]
            means += module.where(listed, row_points[rows.clip(0, self.n_rows - 1)], 0)
            counts += listed
        means /= counts.clip(1, _c.MAX_COUNT)

    def view(self, stream: int, on_bad_index: int = _c.ON_BAD_FAIL) -> _c.Sets:
        cells, offsets, points = self.held
        return _c.Sets(
            n_elements=self.held.n_elements,
            n_rows=self.n_rows,
            indices=self._addresses["cells"],
            offsets=None if offsets is None else self._addresses["offsets"],
            arity=prod(cells.shape[1:]),
            index_type=_c.TYPES.index("int64"),
            offset_type=_c.TYPES.index("int64"),
            points=None if points is None else self._addresses["points"],
            point_dims=0 if points is None else points.shape[1],
            strict=self.is_strict,
            on_bad_index=on_bad_index,
            device=self.home.kind,
            stream=stream,
        )
