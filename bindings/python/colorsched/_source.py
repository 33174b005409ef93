"""A C plan, beside the indices that it was made from."""

import operator
from functools import cached_property
from typing import Any

from . import _c
from ._calls import Handle, exception
from ._placed import Capacity, Given, Home, PlacedSets
from ._scatter import Run
from ._sets import Sets, check_offsets_ends

_scatter = _c.library.colorsched_plan_scatter_strided


class Source:
    """C does not give its indices back, and checks, pickles and gathers need them."""

    def __init__(self, handle: Handle, cells: Any, offsets: Any | None, n_rows: int) -> None:
        self.handle, self.n_rows = handle, n_rows
        self.shape: tuple[int, ...] = tuple(cells.shape)
        self._given = Given(cells, offsets, None)
        self.n_elements = self._given.n_elements

    @staticmethod
    def on_host(handle: Handle, sets: Sets) -> "Source":
        source = Source(handle, sets.cells, sets.offsets, sets.n_rows)
        source.sets = sets
        return source

    @staticmethod
    def on_device(
        arrays: tuple[Any, Any | None, Any | None],  # cells, offsets and points
        n_rows: int | None,
        strict: bool | None,
        planning: _c.PlanOptions,
    ) -> "Source":
        home = Home.of(arrays[0])
        home.refuse_capture("making a Plan")
        packed = home.framework.packed
        with home.entered() as stream:
            given = Given.at(home, *arrays)
            if given.offsets is not None:
                check_offsets_ends(given.offsets, given.n_entries)
            if n_rows is None:
                highest = packed(given.cells, "int64").max() if given.n_entries else -1
                n_rows = max(int(highest) + 1, 0)
            capacity = Capacity(given.n_elements, given.n_entries, given.max_arity())
            wide = PlacedSets(home, capacity, operator.index(n_rows), strict)
            wide.check_points(given)
            wide.fill(given)
            cells, offsets = (a if a is None else packed(a, "int32") for a in wide.held[:2])
            # This refuses what 32 bits do not hold. It also waits, so any stream may read those.
            handle = Handle("plan_create", wide.view(stream), planning)
        return Source(handle, cells, offsets, wide.n_rows)

    @cached_property
    def sets(self) -> Sets:
        """On the host."""
        return Sets(self._given.cells, self._given.offsets, self.n_rows, strict=False)

    def bind(self, device: int, how: _c.RunnerOptions) -> Run:
        handle = self.handle
        form = _c.Output(**{name: getattr(how, name) for name, *_ in _c.Output._fields_[1:-1]})
        form.on_cpu = how.device == _c.DEVICES.index("cpu")  # NumPy may view managed memory

        def run(values: _c.Array, rows: _c.Array, stream: int, _: object) -> None:
            out, error = _c.Output.from_buffer_copy(form), _c.Error()
            out.rows = rows
            if _scatter(handle, values, out, stream, error):
                raise exception(error)

        return run
