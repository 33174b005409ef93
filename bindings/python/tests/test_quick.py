"""The quick methods: plans of indices on a GPU, and plans for indices that change."""

import gc
import pickle
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers

from colorsched import DynamicPlan, InputError, Plan, _c, _placed, _sets

QUICK = pytest.mark.parametrize("method", _c.QUICK_METHODS)
N_ROWS = 2100


@pytest.fixture
def on_device(monkeypatch):
    """Makes a Plan as for indices on a GPU, wherever they lie, so that the CPU tests that too."""

    def make(*arguments, **options):
        with monkeypatch.context() as patched:
            patched.setattr("colorsched._plan.lies_on_gpu", lambda cells: True)
            return Plan(*arguments, **options)

    return make


def planning(method, tile_entries=256):
    return {"method": method, "tile_entries": tile_entries if method == "quick" else 0}


def random_case(seed, method):
    """The arguments of a plan: fixed or mixed, and with no points, or per element or per row."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1000, 6000))
    cells = (banded_cells(n, int(rng.integers(2, 5)), seed) - 2).clip(-1)
    case = {"cells": cells.astype(np.int32 if seed % 4 < 2 else np.int64)}
    if seed % 2:
        lengths = rng.integers(0, cells.shape[1] + 1, n)
        case = {
            "cells": case["cells"].ravel()[: lengths.sum()],
            "offsets": np.cumsum([0, *lengths]),
        }
    if seed % 3 and method == "quick":
        case["points"] = rng.random((n if seed % 3 == 1 else N_ROWS, 2))
    return case


def put_all(arrays, case):
    return {name: arrays.put(array) for name, array in case.items()}


def assert_scatters_as(arrays, plan, case, method):
    """Against the serial loop, and bit for bit against a plan on the host."""
    cells = case["cells"]
    values = whole_numbers((*cells.shape, 3))
    expected = serial(cells, values, np.zeros((N_ROWS, 3)))
    assert_array_equal(arrays.get(plan.scatter(arrays.put(values))), expected)
    reals = np.random.default_rng(0).standard_normal(cells.shape).astype(np.float32)
    on_host = Plan(**case, n_rows=N_ROWS, **planning(method))
    assert arrays.get(plan.scatter(arrays.put(reals))).tobytes() == on_host.scatter(reals).tobytes()
    return on_host


@QUICK
@pytest.mark.parametrize("seed", range(6))
def test_a_plan_on_the_device_is_that_of_the_host(arrays, on_device, method, seed):
    case = random_case(seed, method)
    given = put_all(arrays, case)
    plan = on_device(**given, n_rows=N_ROWS, **planning(method))
    for array in given.values():
        array[...] = 0
    on_host = assert_scatters_as(arrays, plan, case, method)
    assert plan.info == on_host.info
    assert_array_equal(plan.schedule, on_host.schedule)


def test_indices_on_a_gpu_stay_there_for_scatters(arrays, monkeypatch):
    cells = banded_cells()
    given, values = arrays.put(cells.T.copy()).T, arrays.put(np.ones(cells.shape))
    if not _placed.Home.of(given).gpu:
        pytest.skip("these arrays lie on the host")
    for module in _placed, _sets:
        monkeypatch.setattr(module, "to_numpy", None)
    plan = Plan(given)
    assert_array_equal(arrays.get(plan.scatter(values)), np.bincount(cells.ravel()))
    for engine in "colors", "gather":
        counts = plan.scatter(values, engine=engine)
        assert_array_equal(arrays.get(counts), np.bincount(cells.ravel()))
    assert_array_equal(arrays.get(plan.scatter(values, op="mean")), np.bincount(cells.ravel()) > 0)
    assert repr(plan) == f"<colorsched.Plan: 600 elements, {cells.max() + 1} rows, quick>"
    assert "sets" not in vars(plan._source)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "quick"),
        ({"tile_entries": 64, "granule": 2, "points": np.zeros((600, 1))}, "quick"),
        ({"effort": 1}, "grow"),
        ({"balance": True}, "grow"),
        ({"threads": 1}, "grow"),
        ({"tile_entries": 9000}, "grow"),
    ],
)
def test_indices_on_a_gpu_get_a_quick_plan_if_the_options_allow(arrays, on_device, options, method):
    assert on_device(arrays.put(banded_cells()), **options).verify().method == method
    assert Plan(banded_cells(), **options).info.method == "grow"


@QUICK
def test_a_plan_on_the_device_does_all_that_another_does(arrays, on_device, method, tmp_path):
    cells = banded_cells()
    values = whole_numbers(cells.shape)
    plan = on_device(arrays.put(cells), **planning(method, 128))
    expected = serial(cells, values, np.zeros(cells.max() + 1))
    for engine in "colors", "gather", "atomic", "tiles":
        assert_array_equal(arrays.get(plan.scatter(arrays.put(values), engine=engine)), expected)
    assert_array_equal(plan.scatter(values), expected)
    assert plan.verify().method == method
    plan.save(tmp_path / "plan")
    for other in Plan.load(tmp_path / "plan", cells), pickle.loads(pickle.dumps(plan)):
        assert_array_equal(other.colors, plan.colors)
    empty = on_device(arrays.put(cells[:0]), method=method)
    assert tuple(empty.scatter(arrays.put(values[:0])).shape) == (0,)


@pytest.mark.parametrize(
    ("cells", "options", "exception", "message"),
    [
        ([[0, 1], [2**32, 1]], {"n_rows": 2}, InputError, "element 1 lists row 4294967296"),
        ([[0, 1], [1, -1]], {"strict": True}, InputError, "element 1 lists -1 at corner 1"),
        ([0, 1, 2], {"offsets": [0, 9, 3]}, InputError, "element 1 fall from 9 to 3"),
        ([0, 1, 2], {"offsets": [0, 4]}, ValueError, "must run from 0 to 3"),
        ([[0, 1]], {"offsets": [0, 2]}, ValueError, "one dimension"),
        ([[0.5]], {}, TypeError, "must hold integers"),
        ([[0]], {"effort": 1}, InputError, "neither effort nor balance"),
        ([[0]], {"points": [[0, 0, 0, 0]]}, ValueError, "1 to 3 coordinates"),
    ],
)
def test_bad_plans_are_refused_at_once(arrays, on_device, cells, options, exception, message):
    with pytest.raises(exception, match=message):
        on_device(arrays.put(np.array(cells)), method="quick", **options)


@QUICK
def test_each_replan_scatters_as_a_new_plan_does(arrays, method):
    none = arrays.put(np.zeros((0, 4), np.int64))
    plan = DynamicPlan(none, n_rows=N_ROWS, max_elements=6000, **planning(method))
    for seed in range(8):
        case = random_case(seed, method)
        given = put_all(arrays, case)
        plan.replan(**given, check=seed % 2 == 0)
        for array in given.values():
            array[...] = 0
        assert_scatters_as(arrays, plan, case, method)
    plan.check()
    plan.replan(none)
    assert not arrays.get(plan.scatter(arrays.put(np.ones((0, 4, 3))))).any()


def counts(arrays, plan, shape, dtype=np.float64):
    return arrays.get(plan.scatter(arrays.put(np.ones(shape, dtype)))).tolist()


def test_after_a_bad_index_no_scatter_runs_until_a_good_replan(arrays):
    good, bad = (arrays.put(np.array([[0, 1], [1, last]])) for last in (2, 2**32))
    plan = DynamicPlan(good, n_rows=3, max_elements=2)
    assert counts(arrays, plan, (2, 2)) == [1, 2, 1]
    with pytest.raises(InputError, match="element 1 lists row 4294967296") as caught:
        plan.replan(bad)
    assert (caught.value.element, caught.value.row) == (1, 2**32)
    with pytest.raises(InputError, match="`max_elements`"):  # this is no good replan
        plan.replan([0, 1, 2])
    for dtype in np.float64, np.int32:  # a runner from before the fault, and a new one
        with pytest.raises(InputError, match="the last replan failed"):
            counts(arrays, plan, (2, 2), dtype)
    with pytest.raises(InputError, match="element 1"):
        plan.check()
    plan.replan(good)
    plan.check()
    for dtype in np.float64, np.int32:
        assert counts(arrays, plan, (2, 2), dtype) == [1, 2, 1]


def test_an_unchecked_bad_index_is_skipped_and_reported_once(arrays):
    good, bad = (arrays.put(np.array([[0, 1], [1, last]])) for last in (2, -2))
    plan = DynamicPlan(good, n_rows=3, max_elements=2)
    assert counts(arrays, plan, (2, 2)) == [1, 2, 1]
    for report in plan.check, lambda: plan.replan(good):
        plan.replan(bad, check=False)
        for dtype in np.float64, np.int32:
            assert counts(arrays, plan, (2, 2), dtype) == [1, 2, 0]
        plan.replan(good, check=False)
        with pytest.raises(InputError, match="element 1 lists -2"):
            report()
        plan.replan(good)
        plan.check()
        assert counts(arrays, plan, (2, 2), np.int32) == [1, 2, 1]


def test_offsets_may_end_early_only_where_padding_is_left(arrays):
    first, cells = arrays.put(np.zeros((4, 3), np.int32)), arrays.put(np.array([0, 1, 2, -1]))
    plan, strict = (DynamicPlan(first, n_rows=3, max_elements=4, strict=s) for s in (None, True))
    plan.replan(cells, offsets=[0, 1, 3])
    assert counts(arrays, plan, 4) == [1, 1, 1]
    strict.replan(cells[:3], offsets=[0, 1, 3])
    with pytest.raises(InputError, match="`offsets` must run"):
        strict.replan(cells, offsets=[0, 1, 3])
    plan.replan(cells[3:], offsets=[0])
    assert counts(arrays, plan, 1) == [0, 0, 0]
    plan.replan([[2], [0, 2]])
    assert counts(arrays, plan, 3) == [1, 0, 2]


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        *(
            (misfit, "`offsets` must run")
            for misfit in ([0, 2], [0], [0, 3, 6], [1, 4], [-1, 2, 4])
        ),
        ([0, 3, 2, 4], "element 1 fall"),
        ([0, 4], "element 0 lists 4"),
    ],
)
def test_bad_offsets_are_reported(arrays, offsets, message):
    plan = DynamicPlan(arrays.put(np.zeros((4, 3), np.int32)), n_rows=3, max_elements=4)
    cells = arrays.put(np.array([0, 1, 2, -1]))
    plan.replan(cells, offsets=offsets, check=False)
    assert counts(arrays, plan, 4) == [0, 0, 0]
    with pytest.raises(InputError, match=message):
        plan.check()
    with pytest.raises(InputError, match=message):
        plan.replan(cells, offsets=offsets)
    with pytest.raises(InputError, match="the last replan failed"):
        counts(arrays, plan, 4)


@pytest.fixture
def as_if_captured(monkeypatch):
    """A context for the CPU to test what the package itself refuses beside a CUDA graph."""

    @contextmanager
    def context():
        with monkeypatch.context() as patched:
            patched.setattr(_placed.Home, "is_capturing", lambda home: True)
            yield

    return context


def test_a_captured_replan_allows_no_new_kind_of_scatter(as_if_captured):
    plan = DynamicPlan([[0, 1]], n_rows=2, max_elements=1)
    plan.scatter(np.ones(2))
    with as_if_captured():
        plan.scatter(np.ones(2))
    plan.scatter(np.ones((2, 2)))
    with as_if_captured():
        plan.replan([[1, 1]])
    assert plan.scatter(np.ones(2)).tolist() == [0, 2]
    with pytest.raises(RuntimeError, match="new kind of scatter"):
        plan.scatter(np.ones((2, 3)))


def test_a_captured_replan_does_not_mend_a_failed_one(as_if_captured):
    plan = DynamicPlan([0], n_rows=1, max_elements=1)
    with pytest.raises(InputError, match="lists row 1"):
        plan.replan([1])
    with as_if_captured(), pytest.raises(InputError, match="the last replan failed"):
        plan.replan([0])


@pytest.mark.parametrize("call", ["replan", "scatter"])
def test_captured_cells_with_offsets_keep_their_length(as_if_captured, call):
    plan = DynamicPlan([[0], [1, 2]], n_rows=3, max_elements=3)
    plan.scatter(np.ones(3))
    with as_if_captured():
        plan.replan([[0], [1, 2]]) if call == "replan" else plan.scatter(np.ones(3))
    with pytest.raises(InputError, match="keep that length"):
        plan.replan([0, 1, 2, 2], offsets=[0, 2, 4])
    plan.replan([2, 2, -1], offsets=[0, 1, 2])
    assert plan.scatter(np.ones(3)).tolist() == [0, 0, 2]


def test_after_refused_arrays_nothing_runs(arrays):
    plan = DynamicPlan(arrays.put(np.array([[0, 1]])), n_rows=2, max_elements=3, max_entries=4)
    for name, shape in {"elements": (4, 1), "entries": (3, 2), "arity": (1, 3)}.items():
        with pytest.raises(InputError, match=f"`max_{name}`") as caught:
            plan.replan(arrays.put(np.zeros(shape, np.int32)))
        assert caught.value.status == "limit"
    with pytest.raises(ValueError, match="`points` has shape"):
        plan.replan([[1, 1]], points=np.zeros((5, 2)))
    with pytest.raises(TypeError, match="`points` must hold real"):
        plan.replan([[1, 1]], points=np.zeros((1, 2), complex))
    with pytest.raises(TypeError, match="`cells` must hold integers"):
        plan.replan([[1.0, 1.0]])
    with pytest.raises(InputError, match="the last replan failed"):
        counts(arrays, plan, (1, 2))
    plan.replan([[1, 1]])
    assert counts(arrays, plan, (1, 2)) == [0, 2]
    assert counts(arrays, plan, (1, 2), np.int32) == [0, 2]  # a new runner reads the copy
    plan.replan([[1, 1], [1, 0]])
    with pytest.raises(ValueError, match=r"must start with \(2, 2\)"):
        plan.scatter(arrays.put(np.ones((1, 2))), arrays.put(np.zeros(2)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "grow"}, "one of quick, quick-flat$"),
        ({"max_elements": 0}, "`max_elements` is 0"),
        ({"max_elements": 2**30}, "`max_entries` is 2147483648"),
        ({"n_rows": 1}, "element 0 lists row 1"),
    ],
)
def test_bad_dynamic_plans_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        DynamicPlan([[0, 1]], **{"n_rows": 2, "max_elements": 1, **options})


def test_a_dynamic_plan_keeps_to_its_device(torch_cuda):
    plan = DynamicPlan(torch_cuda.tensor([0], device="cuda"), n_rows=1, max_elements=1)
    with pytest.raises(ValueError, match="is on cpu, but the plan is on cuda:0"):
        plan.scatter(np.ones(1))


def test_a_dynamic_plan_keeps_to_its_library(torch_cuda, cupy):
    plan = DynamicPlan(torch_cuda.tensor([0], device="cuda"), n_rows=1, max_elements=1)
    with pytest.raises(TypeError, match="the same library"):
        plan.scatter(cupy.ones(1))


STEPS = [banded_cells(6000, seed=seed) for seed in range(3)]
VALUES = whole_numbers(STEPS[0].shape)
SUMS = [serial(cells, VALUES, np.zeros(N_ROWS)) for cells in STEPS]


def test_torch_replans_in_the_current_stream_without_waiting(torch_cuda):
    torch = torch_cuda
    first, second, values = (torch.tensor(a, device="cuda") for a in (*STEPS[:2], VALUES))
    plan = DynamicPlan(first, n_rows=N_ROWS, max_elements=len(first))
    out = plan.scatter(values).zero_()
    first.copy_(second).zero_()  # the first use of a kernel may wait, to load it
    slow, other = torch.cuda.Stream(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(slow):
        torch.cuda._sleep(1_000_000_000)
        plan.replan(first.copy_(second), check=False)
        replanned = slow.record_event()
    with torch.cuda.stream(other):
        plan.scatter(values, out)
    assert not replanned.query(), "the host was blocked"
    other.synchronize()
    assert_array_equal(out.cpu().numpy(), SUMS[1])


def test_torch_captures_a_replan(torch_cuda):
    torch = torch_cuda
    cells, values = (torch.tensor(array, device="cuda") for array in (STEPS[0], VALUES))
    plan = DynamicPlan(cells, n_rows=N_ROWS, max_elements=len(cells))
    out = plan.scatter(values)
    gc.collect()  # freeing another test's plan would end the capture
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        with pytest.raises(RuntimeError, match="check waits"):
            plan.check()
        plan.replan(cells, check=False)
        plan.scatter(values, out.zero_())
    for step in 1, 2:
        cells.copy_(torch.tensor(STEPS[step]))
        graph.replay()
        assert_array_equal(out.cpu().numpy(), SUMS[step])
    cells[7, 1] = N_ROWS
    graph.replay()
    with pytest.raises(InputError, match="element 7 "):
        plan.check()


def test_cupy_captures_a_replan(cupy):
    cells, values = cupy.array(STEPS[0]), cupy.array(VALUES)
    plan = DynamicPlan(cells, n_rows=N_ROWS, max_elements=len(cells))
    out = plan.scatter(values)
    cupy.cuda.Device().synchronize()
    gc.collect()
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        plan.replan(cells)
        plan.scatter(values, out)
        graph = stream.end_capture()
        for step in 1, 2:
            cells.set(STEPS[step])
            out.fill(0)
            graph.launch()
            assert_array_equal(out.get(), SUMS[step])
        plan.check()


def test_torch_captures_a_replan_with_offsets(torch_cuda):
    torch = torch_cuda
    cells, offsets = (torch.tensor(a, device="cuda") for a in ([0, 1, 2, 2], [0, 2, 4]))
    plan = DynamicPlan(cells, offsets=offsets, n_rows=3, max_elements=2)
    out = plan.scatter(ones := torch.ones(4, device="cuda"), replace=True)
    gc.collect()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        plan.replan(cells, offsets=offsets, check=False)
        plan.scatter(ones, out, replace=True)
    cells.copy_(torch.tensor([1, 1, 2, -1]))
    offsets.copy_(torch.tensor([0, 1, 3]))
    graph.replay()
    plan.check()
    assert out.tolist() == [0, 2, 1]
    cells.copy_(torch.tensor([1, 1, 2, 0]))
    graph.replay()
    with pytest.raises(InputError, match="`offsets` must run"):
        plan.check()


def test_cupy_replays_offsets_and_points_and_spares_later_arrays(cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cells, ones = cupy.array([0, 1, 2, 2]), cupy.ones(4)
        given = {"offsets": cupy.array([0, 2, 4]), "points": cupy.ones((3, 2))}
        plan = DynamicPlan(cells, **given, n_rows=3, max_elements=2)
        out = plan.scatter(ones, replace=True)
        stream.synchronize()
        gc.collect()
        stream.begin_capture()
        plan.replan(cells, **given)
        plan.scatter(ones, out, replace=True)
        graph = stream.end_capture()
        # These take up whatever the capture gave back to the pool.
        later = [cupy.full(64, 7.0) for _ in range(200)]
        cells.set(np.array([1, 1, 2, -1]))
        given["offsets"].set(np.array([0, 1, 3]))
        graph.launch(stream)
        assert out.tolist() == [0, 2, 1]
        assert all((array.get() == 7).all() for array in later)
