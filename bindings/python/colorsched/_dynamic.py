"""Plans for indices that change."""

import threading
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _c
from ._calls import Handle, call, choice, count
from ._errors import InputError
from ._frameworks import device_name, framework_of, lies_on_gpu
from ._plan import Array, Op
from ._resident import Capacity, Given, Home, ResidentSets
from ._runner import Runner
from ._scatter import Scatterer, replaces

QuickMethod = Literal["quick", "quick-flat"]


def refusal(status: str, message: str) -> InputError:
    made = InputError(message)
    made.status = status
    return made


class Replanner:
    """Keeps runners in step with one copy of the sets. Call it with their home entered.

    Every runner finds the same faults, so only one, the checker, is asked for them. Its turns
    among the streams also order all uses of the copy.
    """

    def __init__(self, sets: ResidentSets, planning: _c.PlanOptions) -> None:
        self.sets = sets
        self._planning = planning
        self._checker = self._empty_runner(sets.checker_options())
        self._runners: list[Runner] = []
        self._fault: InputError | None = None  # on the CPU, where a replan reports it at once
        # Two ends of some offsets, then the most that they have been: see _confine_offsets.
        self._ends = sets.home.framework.flat_zeros(sets.home.device, 4, "int64")
        self._has_had_offsets = False

    def _empty_runner(self, options: _c.RunnerOptions) -> Runner:
        """The sets would not do to start with, since they may have a fault."""
        options.max_elements, options.max_entries, options.max_arity = self.sets.capacity
        with self.sets.home.entered() as stream:
            empty = _c.Sets(n_rows=self.sets.n_rows, device=self.sets.home.kind, stream=stream)
            return Runner(Handle("runner_create_from_sets", empty, self._planning, options))

    def _take_turn(self, runner: Runner) -> int:
        home = self.sets.home
        if not (gpu := home.gpu):
            return 0
        handle, stream = gpu.current_stream(home.device)
        runner.follow_other_streams(gpu, handle, stream)
        return handle

    def _replan(self, runner: Runner) -> InputError | None:
        stream = self._take_turn(runner)
        try:
            call("runner_replan", runner.handle, self.sets.view(stream), stream)
        except InputError as fault:
            if self.sets.home.gpu:  # it does not wait, so this is no fault of the sets
                raise
            return fault.with_traceback(None)
        return None

    def _confine_offsets(self, offsets: Any, n_entries: int) -> None:
        """The library does not know the length of `cells`, past which `values` must not be read."""
        module = self.sets.home.framework.module
        ends, worst = self._ends[:2], self._ends[2:]
        ends[:1] = offsets[:1]
        ends[1:] = offsets[-1:]
        overrun = ends[1:]
        overrun -= n_entries
        module.maximum(worst, ends, out=worst)
        module.clip(offsets, -1, n_entries, out=offsets)
        self._has_had_offsets = True

    def replan(self, given: Given) -> None:
        self._take_turn(self._checker)
        self.sets.fill(given)
        fault = self._replan(self._checker)
        self._fault = self._fault or fault
        if self.sets.held.offsets is not None:
            self._confine_offsets(self.sets.held.offsets, given.n_entries)
        for runner in self._runners:
            self._replan(runner)

    def check(self) -> None:
        stream = self._take_turn(self._checker)
        fault, self._fault = self._fault, None
        try:
            call("runner_replan_status", self._checker.handle, stream)
        except InputError as found:
            fault = found
        if self._has_had_offsets and any(self._ends[2:].tolist()):
            self._ends[...] = 0
            raise refusal("invalid", "`offsets` must start at 0, and end within `cells`")
        if fault:
            raise fault

    def make_runner(self, device: int, options: _c.RunnerOptions) -> Runner:
        if device != self.sets.home.device:
            raise ValueError(
                f"`values` is on {device_name(device)}, but the plan is on "
                f"{device_name(self.sets.home.device)}"
            )
        runner = self._empty_runner(options)
        self._take_turn(self._checker)
        self._replan(runner)
        self._runners.append(runner)
        return runner


class DynamicPlan:
    """Scatters for indices that change, which `replan` plans again in place.

    It lives on the device of its first `cells`, which may be empty. `max_arity` is by default that
    of those cells, and `max_entries` is `max_elements` times it. The other arguments are Plan's.
    """

    def __init__(
        self,
        cells: ArrayLike,
        *,
        n_rows: int,
        max_elements: int,
        max_arity: int | None = None,
        max_entries: int | None = None,
        offsets: ArrayLike | None = None,
        strict: bool = False,
        method: QuickMethod = "quick",
        tile_entries: int = 0,
        points: ArrayLike | None = None,
    ) -> None:
        choice("method", method, _c.QUICK_METHODS)
        planning = _c.PlanOptions(method=_c.METHODS.index(method), tile_entries=tile_entries)
        home = self._home = Home.of(cells)
        self._home.refuse_capture("making a DynamicPlan")
        self._lock = threading.Lock()
        with home.entered():
            given = Given.at(home, cells, offsets, points)
            elements = count("max_elements", max_elements, 1)
            if max_arity is None:
                max_arity = max(given.max_arity(), 1)
            arity = count("max_arity", max_arity, 1)
            entries = elements * arity if max_entries is None else max_entries
            capacity = Capacity(elements, count("max_entries", entries, 1), arity)
            sets = ResidentSets(home, capacity, count("n_rows", n_rows, 0), strict)
            self._replanner = Replanner(sets, planning)
        self._scatterer = Scatterer(self._replanner.make_runner, (0,), sets.n_rows)
        self.replan(given.cells, offsets=given.offsets, points=given.points)

    @property
    def n_rows(self) -> int:
        return self._replanner.sets.n_rows

    def _check_capacity(self, given: Given) -> None:
        needs = given.n_elements, given.n_entries, given.max_arity() if given.offsets is None else 0
        most = self._replanner.sets.capacity
        for name, needed, limit in zip(most._fields, needs, most, strict=True):
            if needed > limit:
                raise refusal("limit", f"`cells` needs a `max_{name}` of {needed}, not {limit}")

    def replan(
        self,
        cells: ArrayLike,
        *,
        offsets: ArrayLike | None = None,
        points: ArrayLike | None = None,
        check: bool = True,
    ) -> None:
        """Copies new indices and plans them, on a GPU in the current stream.

        Arrays of a wrong shape, type or size change nothing. A bad index is skipped, and reported
        by `check()`, which this calls last. With `check=False` it does not, and never waits.
        """
        if check:
            self._home.refuse_capture("replan with check=True")
        with self._lock, self._home.entered():
            given = Given.at(self._home, cells, offsets, points)
            self._check_capacity(given)
            self._replanner.replan(given)
            self._scatterer.cells = tuple(given.cells.shape)
            if check:
                self._replanner.check()

    def check(self) -> None:
        """Waits for the replans, and raises InputError for a fault in any since the last check."""
        self._home.refuse_capture("check")
        with self._lock, self._home.entered():
            self._replanner.check()

    def scatter(
        self,
        values: Array,
        out: Array | None = None,
        *,
        axis: int = 0,
        op: Op = "add",
        replace: bool = False,
        threads: int = 0,
    ) -> Array:
        """Plan.scatter, for the last `cells`. The arrays must lie on the plan's device."""
        home = self._home
        # One library's streams cannot wait for another's.
        if home.gpu and framework_of(values) is not home.gpu and lies_on_gpu(values):
            raise TypeError("`values` must come from the same library as the plan's first `cells`")
        settings = op, replaces(op, replace, out), "auto", threads
        with self._lock:
            result: Array = self._scatterer.scatter(values, out, axis, settings)
        return result

    def __repr__(self) -> str:
        sets = self._replanner.sets
        return (
            f"<colorsched.DynamicPlan: {sets.held.n_elements} of {sets.capacity.elements} "
            f"elements, {sets.n_rows} rows, {device_name(sets.home.device)}>"
        )
