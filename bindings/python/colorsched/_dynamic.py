"""Plans for indices that change."""

import threading
from contextlib import suppress
from typing import Literal

from numpy.typing import ArrayLike

from . import _c
from ._calls import Handle, call, checks, choice, count
from ._errors import InputError, refusal
from ._frameworks import device_name, framework_of, lies_on_gpu
from ._placed import Capacity, Given, Home, PlacedSets
from ._plan import Array, Op
from ._runner import Runner
from ._scatter import Scatterer, replaces
from ._sets import check_method_reads_points

QuickMethod = Literal["quick", "quick-flat"]


class Replanner:
    """Keeps runners in step with one copy of the sets. Call it with their home entered.

    Every runner finds the same faults, so only one, the checker, waits for them. Its turns among
    the streams also order all uses of the copy.
    """

    def __init__(self, sets: PlacedSets, planning: _c.PlanOptions) -> None:
        self.sets = sets
        self._planning = planning
        self._checker = self._empty_runner(sets.checker_options())
        self._runners: list[Runner] = []
        self._has_failed = False
        self._replan_was_captured = False
        self._captured_lengths: dict[int, int] = {}  # of the cells, by the number of their offsets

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

    def _replan(self, runner: Runner, on_bad_index: int) -> None:
        stream = self._take_turn(runner)
        call("runner_replan", runner.handle, self.sets.view(stream, on_bad_index), stream)

    def _keep_length(self, given: Given) -> None:
        """C keeps graphs and replans in step by their counts, among which this one is not."""
        if given.offsets is None:
            return
        length = self._captured_lengths.get(len(given.offsets), given.n_entries)
        if length != given.n_entries:
            raise refusal(
                "stale",
                f"`cells` has {given.n_entries} entries, but a CUDA graph has captured as many "
                f"`offsets` with {length}: keep that length, and pad with -1",
            )
        if self.sets.home.is_capturing():
            self._captured_lengths[len(given.offsets)] = length

    def _refuse_after_failure(self) -> None:
        if self._has_failed:
            raise refusal("invalid", "the last replan failed: the plan needs one that succeeds")

    def replan(self, given: Given, on_bad_index: int) -> None:
        home = self.sets.home
        if given.offsets is not None and not given.n_elements:  # C would not read the one offset
            given = Given(given.cells, home.framework.module.tile(given.offsets, (2,)), None)
        if is_captured := home.is_capturing():
            self._refuse_after_failure()  # this one plans nothing until it is replayed
        self._keep_length(given)
        self._replan_was_captured |= is_captured
        self._take_turn(self._checker)
        self.sets.fill(given)
        self.sets.mark_bad_offsets()
        self._replan(self._checker, on_bad_index)
        for runner in self._runners:
            self._replan(runner, _c.ON_BAD_DEFER)
        self._has_failed = False

    def fail(self) -> None:
        """Nothing may run until a replan succeeds. A replan of no sets stops a runner's graphs."""
        self._has_failed = True
        if not self.sets.home.is_capturing():
            for runner in self._runners:
                with suppress(InputError):
                    call("runner_replan", runner.handle, None, self._take_turn(runner))

    def begin_scatter(self) -> None:
        self._refuse_after_failure()
        self._keep_length(self.sets.held)

    def check(self) -> None:
        call("runner_replan_status", self._checker.handle, self._take_turn(self._checker))

    def make_runner(self, device: int, options: _c.RunnerOptions) -> Runner:
        if device != self.sets.home.device:
            raise ValueError(
                f"`values` is on {device_name(device)}, but the plan is on "
                f"{device_name(self.sets.home.device)}"
            )
        if self._replan_was_captured:
            raise RuntimeError(
                "a CUDA graph has captured `replan`, and its replays would not plan for this new "
                "kind of scatter: make the same call once before the capture"
            )
        runner = self._empty_runner(options)
        self._take_turn(self._checker)
        self._replan(runner, _c.ON_BAD_DEFER)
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
        strict: bool | None = None,
        method: QuickMethod = "quick",
        tile_entries: int = 0,
        points: ArrayLike | None = None,
    ) -> None:
        choice("method", method, _c.QUICK_METHODS)
        self._method = method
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
            sets = PlacedSets(home, capacity, count("n_rows", n_rows, 0), strict)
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

        If it raises, so does every scatter until a replan succeeds. On a GPU it waits to learn of a
        bad index or bad offsets; in a CUDA graph it fails a device assertion instead. With
        `check=False` it leaves them to `check()`, and never waits.
        """
        home = self._home
        with self._lock, home.entered(), home.framework.keeping_for_graph(home.device):
            try:
                on_bad_index = _c.ON_BAD_FAIL if checks(check) else _c.ON_BAD_DEFER
                check_method_reads_points(self._method, points)
                given = Given.at(home, cells, offsets, points)
                self._check_capacity(given)
                self._replanner.sets.check_points(given)
                self._replanner.replan(given, on_bad_index)
            except BaseException:
                self._replanner.fail()
                raise
            self._scatterer.cells = tuple(given.cells.shape)

    def check(self) -> None:
        """Waits, and raises InputError for the first fault that `check=False` has held back.

        Meanwhile a bad index was skipped, and after bad offsets all elements were empty.
        """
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
        """Plan.scatter, for the last `cells`. The arrays must lie on the plan's device.

        `replace` also leaves 0 in the rows that those cells miss, since earlier ones may not have.
        """
        home = self._home
        # One library's streams cannot wait for another's.
        if home.gpu and framework_of(values) is not home.gpu and lies_on_gpu(values):
            raise TypeError("`values` must come from the same library as the plan's first `cells`")
        settings = op, replaces(op, replace, out), "auto", threads
        with self._lock:
            self._replanner.begin_scatter()
            result: Array = self._scatterer.scatter(values, out, axis, settings)
        return result

    def __repr__(self) -> str:
        sets = self._replanner.sets
        return (
            f"<colorsched.DynamicPlan: {sets.held.n_elements} of {sets.capacity.elements} "
            f"elements, {sets.n_rows} rows, {device_name(sets.home.device)}>"
        )
