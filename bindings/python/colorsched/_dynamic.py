"""Plans for indices that change."""

import threading
from contextlib import suppress
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _c
from ._calls import Handle, call, checks, choice, count, exception
from ._errors import InputError, refusal
from ._frameworks import PER_THREAD_STREAM, GpuFramework, device_name, framework_of, lies_on_gpu
from ._placed import Capacity, Given, Home, PlacedSets
from ._plan import Array, Op
from ._scatter import Run, Scatterer, replaces
from ._sets import check_method_reads_points

QuickMethod = Literal["quick", "quick-flat"]

_scatter = _c.library.colorsched_scatter_strided


class Turns:
    """Has each call's stream wait for the streams of the earlier ones."""

    def __init__(self) -> None:
        self._streams: dict[int, Any] = {}

    def take(self, gpu: GpuFramework, handle: int, stream: Any) -> None:
        if len(self._streams) == 1 and handle in self._streams:
            return
        self._streams.pop(handle, None)
        capturing = gpu.is_capturing(stream)
        for other_handle, other in list(self._streams.items()):
            # CUDA forbids a wait across the edge of a graph capture.
            if gpu.is_capturing(other) == capturing:
                gpu.wait(stream, other)
                del self._streams[other_handle]
        self._streams[handle] = stream


class Replanner:
    """Runners with a capacity, which a C plan does not keep, in step with one copy of the sets.

    Call it from one thread at a time, with their home entered. Every runner finds the same faults,
    so only one waits for them: the checker, whose atomic engine has no tables.
    """

    def __init__(self, sets: PlacedSets, planning: _c.PlanOptions) -> None:
        self.sets = sets
        self._planning = planning
        checking = _c.RunnerOptions(device=sets.home.kind, engine=_c.ENGINES.index("atomic"))
        self._checker = self._empty_runner(checking)
        self._runners: dict[object, Handle] = {}
        self._turns = Turns()
        self._has_failed = False
        self._replan_was_captured = False
        self._captured_lengths: dict[int, int] = {}  # of the cells, by the number of their offsets

    def _empty_runner(self, options: _c.RunnerOptions) -> Handle:
        """The sets would not do to start with, since they may have a fault."""
        options.max_elements, options.max_entries, options.max_arity = self.sets.capacity
        with self.sets.home.entered() as stream:
            empty = _c.Sets(n_rows=self.sets.n_rows, device=self.sets.home.kind, stream=stream)
            return Handle("runner_create_from_sets", empty, self._planning, options)

    def _take_turn(self) -> int:
        home = self.sets.home
        if not (gpu := home.gpu):
            return 0
        handle, stream = gpu.current_stream(home.device)
        self._turns.take(gpu, handle, stream)
        return handle

    def _replan(self, runner: Handle, stream: int, on_bad_index: int = _c.ON_BAD_DEFER) -> None:
        call("runner_replan", runner, self.sets.view(stream, on_bad_index), stream)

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
        stream = self._take_turn()
        self.sets.fill(given)
        self.sets.mark_bad_offsets()
        self._replan(self._checker, stream, on_bad_index)
        for runner in self._runners.values():
            self._replan(runner, stream)
        self._has_failed = False

    def fail(self) -> None:
        """Nothing may run until a replan succeeds. A replan of no sets stops a runner's graphs."""
        self._has_failed = True
        if not self.sets.home.is_capturing():
            for runner in self._runners.values():
                with suppress(InputError):
                    call("runner_replan", runner, None, self._take_turn())

    def begin_scatter(self) -> None:
        self._refuse_after_failure()
        self._keep_length(self.sets.held)

    def check(self) -> None:
        call("runner_replan_status", self._checker, self._take_turn())

    def bind(self, device: int, options: _c.RunnerOptions) -> Run:
        kind, gpu = bytes(options), self.sets.home.gpu
        if device != self.sets.home.device:
            raise ValueError(
                f"`values` is on {device_name(device)}, but the plan is on "
                f"{device_name(self.sets.home.device)}"
            )

        def run(values: _c.Array, out: _c.Array, handle: int, stream: Any) -> None:
            if gpu:
                self._turns.take(gpu, handle, stream)
            # This handle names another stream in each thread, so they cannot wait for each other.
            key = kind, threading.current_thread() if handle == PER_THREAD_STREAM else None
            if key not in self._runners:
                self._runners[key] = self._new_runner(options, handle)
            if _scatter(self._runners[key], values, out, handle, error := _c.Error()):
                raise exception(error)

        return run

    def _new_runner(self, options: _c.RunnerOptions, stream: int) -> Handle:
        self.sets.home.refuse_first_scatter()
        if self._replan_was_captured:
            raise RuntimeError(
                "a CUDA graph has captured `replan`, and its replays would not plan for this new "
                "kind of scatter: make the same call once before the capture"
            )
        runner = self._empty_runner(options)
        self._replan(runner, stream)
        return runner


class DynamicPlan:
    """Scatters for indices that change, which `replan` plans again in place.

    It lives on the device of its first `cells`, which may be empty. `max_arity` is by default that
    of those cells, and `max_entries` is `max_elements` times it. The other arguments are Plan's.
    The sums of "quick-flat" take the elements in input order. `strict=None` goes by the form of
    each replan's `cells`. A replan costs more for each kind of scatter (dtype, width and options).

    A CUDA graph can capture replans, scatters or both. A replay reads the captured arrays anew, in
    their captured shapes: pad them with -1. Before the capture, make the same `replan` once, and
    every kind of scatter that the plan will ever run. Beside a graph, these fail:

    - a scatter that is replayed after a replan that failed, or that has other counts of elements or
      entries, fails a device assertion: capture it again;
    - a scatter outside the graph, after a replay has changed those counts, raises InputError:
      replan first;
    - a new kind of scatter, once a replan has been captured, raises RuntimeError;
    - a replan with as many `offsets` as a captured call had, but another length of `cells`, raises
      InputError.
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
        self._scatterer = Scatterer(self._replanner.bind, (0,), sets.n_rows)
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

        `offsets` may end before `cells` does only if the rest is padding.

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
        """Plan.scatter, with the bits of a new Plan of the last `cells` and the same method.

        The arrays must lie on the plan's device, and on a GPU come from the library of its cells.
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
