"""Where a Plan gets its runners, its labels and its indices on the host."""

import operator
from functools import cached_property
from typing import Any, Protocol

from . import _c
from ._calls import Handle
from ._placed import Capacity, Given, Home, PlacedSets
from ._runner import Runner
from ._sets import Sets, check_offsets_ends


class Source(Protocol):
    shape: tuple[int, ...]  # of the cells
    n_elements: int
    n_rows: int

    @property
    def sets(self) -> Sets: ...

    @property
    def handle(self) -> Handle: ...

    def make_runner(self, device: int, options: _c.RunnerOptions) -> Runner: ...


class HostSource:
    def __init__(self, sets: Sets, handle: Handle) -> None:
        self.sets, self.handle = sets, handle
        self.shape: tuple[int, ...] = sets.cells.shape
        self.n_elements, self.n_rows = sets.n_elements, sets.n_rows

    def make_runner(self, device: int, options: _c.RunnerOptions) -> Runner:
        return Runner(Handle("runner_create", self.handle, options))


class DeviceSource:
    """Indices for a quick method. They reach the host only when `sets` or `handle` is read."""

    def __init__(
        self,
        arrays: tuple[Any, Any | None, Any | None],  # cells, offsets and points
        n_rows: int | None,
        strict: bool | None,
        planning: _c.PlanOptions,
    ) -> None:
        home = self._home = Home.of(arrays[0])
        self._planning = planning
        self.method: str = _c.METHODS[planning.method]
        home.refuse_capture("making a Plan")
        with home.entered() as stream:
            given = Given.at(home, *arrays)
            if given.offsets is not None:
                check_offsets_ends(given.offsets, given.n_entries)
            if n_rows is None:
                n_rows = max(int(given.cells.max()) + 1, 0) if given.n_entries else 0
            self.shape = tuple(given.cells.shape)
            self.n_elements, self.n_rows = given.n_elements, operator.index(n_rows)
            capacity = Capacity(given.n_elements, given.n_entries, given.max_arity())
            copy = self._copy = PlacedSets(home, capacity, self.n_rows, strict)
            copy.check_points(given)
            copy.fill(given)
            # This refuses bad indices and options. It also waits, so any stream may read the copy.
            Handle("runner_create_from_sets", copy.view(stream), planning, copy.checker_options())

    @cached_property
    def sets(self) -> Sets:
        cells, offsets, _ = self._copy.held
        return Sets(cells, offsets, self.n_rows, self._copy.is_strict)

    @cached_property
    def handle(self) -> Handle:
        with self._home.entered() as stream:
            return Handle("plan_create", self._copy.view(stream), self._planning)

    def make_runner(self, device: int, options: _c.RunnerOptions) -> Runner:
        if device != self._home.device:
            return Runner(Handle("runner_create", self.handle, options))
        with self._home.entered() as stream:
            view = self._copy.view(stream)
            return Runner(Handle("runner_create_from_sets", view, self._planning, options))
