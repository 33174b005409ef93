"""Ordinary slips with default arguments: each gives the right result, or an error."""

import copy
import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import device_faults
import numpy as np
import pytest
from device_faults import captured, pairs
from numpy.testing import assert_array_equal

import colorsched
from colorsched import DynamicPlan, InputError, Plan, _c, matrix_pattern, scatter
from colorsched._calls import Handle, call


@pytest.fixture(params=["plan", "quick", "load", "colors", "dynamic", "replan", "scatter"])
def count_rows(request, arrays, tmp_path):
    """One of the ways to give indices, as a function that counts the entries of three rows."""

    def count(listed, **options):
        cells, ones = arrays.put(np.array(listed)), arrays.put(np.ones(np.shape(listed)))
        if request.param == "scatter":
            return arrays.get(scatter(ones, cells, 3, **options)).tolist()
        options["n_rows"] = 3
        if request.param == "load":
            Plan(np.clip(listed, -1, 2), n_rows=3, strict=False).save(tmp_path / "plan")
            plan = Plan.load(tmp_path / "plan", cells, **options)
        elif request.param == "colors":
            plan = Plan.from_colors(cells, range(len(listed)), **options)
        elif request.param == "dynamic":
            plan = DynamicPlan(cells, max_elements=3, **options)
        elif request.param == "replan":  # the default follows the new cells, and not the first
            first = np.zeros((1, 3) if np.ndim(listed) == 1 else 1, int)
            plan = DynamicPlan(arrays.put(first), max_elements=3, max_arity=3, **options)
            plan.replan(cells)
        else:
            plan = Plan(cells, method="grow" if request.param == "plan" else "quick", **options)
        return arrays.get(plan.scatter(ones)).tolist()

    return count


def test_minus_one_is_padding_in_flat_indices_only_if_asked(count_rows):
    assert count_rows([[0, -1, 2]]) == count_rows([0, -1, 2], strict=False) == [1, 0, 1]
    for cells, options in ([0, -1, 2], {}), ([[0, -1, 2]], {"strict": True}):
        with pytest.raises(InputError, match=r"lists -1 .* pass strict=False"):
            count_rows(cells, **options)


@pytest.mark.parametrize("bad", [-2, 3])
def test_no_other_index_is_dropped(count_rows, bad):
    for cells, options in ([0, bad], {}), ([0, bad], {"strict": False}), ([[0, bad]], {}):
        with pytest.raises(InputError, match=f"lists (row )?{bad}") as caught:
            count_rows(cells, **options)
        assert caught.value.row == bad


def test_python_negative_index():
    with pytest.raises(InputError, match="does not count from the end"):
        scatter(np.ones(3), [0, -1, -2], 3)


def test_each_of_a_matrixs_arrays_has_its_own_default():
    assert matrix_pattern([0], column_dofs=[[1, -1]]).slots.tolist() == [[0, -1]]
    assert matrix_pattern([0, -1], strict=False).slots.tolist() == [[0], [-1]]
    for dofs, columns in ([0, -1], None), ([[0], [0]], [0, -1]):
        with pytest.raises(InputError, match="strict=False"):
            matrix_pattern(dofs, column_dofs=columns)


def test_copies_of_a_plan_keep_its_padding(arrays):
    plan = Plan(arrays.put(np.array([0, -1, 1])), strict=False, method="quick")
    for other in pickle.loads(pickle.dumps(plan)), copy.deepcopy(plan), copy.copy(plan):
        assert other.verify().elements == 3
        assert other.scatter(np.ones(3)).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [np.float64, np.int32, np.complex64])
def test_replace_leaves_zeros_in_last_steps_rows(arrays, dtype):
    plan = DynamicPlan(arrays.put(np.array([[0, 1]])), n_rows=4, max_elements=4)
    out = arrays.put(np.zeros((4, 2), dtype))

    def replaced(cells, **options):
        plan.replan(cells, **options)
        out[...] = 7
        plan.scatter(arrays.put(np.ones((*np.shape(cells), 2), dtype)), out, replace=True)
        return arrays.get(out).T.tolist()

    assert replaced([[2, 3]]) == 2 * [[0, 0, 1, 1]]
    assert replaced(np.zeros((0, 2), int)) == 2 * [[0, 0, 0, 0]]
    for offsets in [0], [0, 0, 0]:
        assert replaced(np.zeros(0, int), offsets=offsets) == 2 * [[0, 0, 0, 0]]


def test_offsets_that_end_early_are_refused(arrays):
    plan = DynamicPlan(arrays.put(np.array([[0, 1]])), n_rows=4, max_elements=4)
    with pytest.raises(InputError, match="`offsets` must run from 0 to the length of `cells`"):
        plan.replan(np.array([0, 1, 2, 3]), offsets=np.array([0, 2]))


def test_failed_replan_then_scatter(arrays):
    plan = DynamicPlan(arrays.put(np.array([[0, 1], [2, 3]])), n_rows=4, max_elements=4)
    with pytest.raises(InputError, match="element 0 lists 3 entries, past the plan's `max_arity`"):
        plan.replan([[0, 1, 2], [3]])
    with pytest.raises(InputError, match="the last replan failed"):
        plan.scatter(arrays.put(np.ones(4)))


def test_replanned_bits_with_wide_capacity(arrays):
    rng = np.random.default_rng(0)
    sets = {"offsets": np.arange(3001) * 3, "n_rows": 50}
    cells, values = rng.integers(0, 50, 9000), rng.standard_normal(9000)
    capacity = {"max_elements": 3000, "max_entries": 9000, "max_arity": 5000}
    found = DynamicPlan(arrays.put(cells), **sets, **capacity).scatter(arrays.put(values))
    assert_array_equal(arrays.get(found), Plan(cells, **sets, method="quick").scatter(values))


@pytest.mark.parametrize("method", ["greedy", "metis", "ordered", "quick-flat"])
def test_points_that_no_one_would_read_are_refused(method):
    with pytest.raises(ValueError, match=f"{method} reads none"):
        Plan([[0]], method=method, points=[[0.0]])


def test_a_flat_plan_refuses_what_is_for_tiles():
    flat = {"n_rows": 1, "max_elements": 1, "method": "quick-flat"}
    with pytest.raises(ValueError, match="reads none"):
        DynamicPlan([[0]], points=[[0.0]], **flat)
    with pytest.raises(ValueError, match="reads none"):
        DynamicPlan([[0]], **flat).replan([[0]], points=[[0.0]])
    with pytest.raises(InputError, match="`tile_entries`"):
        DynamicPlan([[0]], tile_entries=64, **flat)
    for method in "greedy", "ordered", "quick-flat":
        with pytest.raises(InputError, match="`tile_entries`"):
            Plan([[0]], method=method, tile_entries=64)


def test_threads_are_refused_on_a_gpu_and_checked_on_the_cpu(arrays):
    ones, cells = arrays.put(np.ones(1)), arrays.put(np.zeros(1, int))
    for threaded in (
        lambda n: Plan(cells, method="quick", threads=n),
        lambda n: Plan(cells).scatter(ones, threads=n),
        lambda n: Plan(cells).verify(device="cuda" if arrays.on_gpu else "cpu", threads=n),
        lambda n: DynamicPlan(cells, n_rows=1, max_elements=1).scatter(ones, threads=n),
        lambda n: scatter(ones, cells, 1, threads=n),
        lambda n: colorsched.sum(ones, threads=n),
        lambda n: colorsched.dot(ones, ones, threads=n),
        lambda n: colorsched.max(ones, threads=n),
    ):
        with pytest.raises(ValueError, match="`threads`"):
            threaded(2 if arrays.on_gpu else -1)


def test_only_false_turns_a_check_off():
    for checked in (
        lambda check: scatter(np.ones(1), [0], 1, check=check),
        lambda check: DynamicPlan([0], n_rows=1, max_elements=1).replan([0], check=check),
        lambda check: colorsched.Bound(1).round_values(np.ones(1), check=check),
    ):
        with pytest.raises(TypeError, match="`check` is None"):
            checked(None)


def test_c_remembers_an_earlier_scatters_bad_index(cupy):
    index, values, out = cupy.array([0, 9], "i4"), cupy.ones(2), cupy.zeros(2)
    workspace, how = cupy.zeros(4096, "u1"), _c.OrderFreeOptions(device=1)
    sets = _c.Sets(n_elements=2, arity=1, n_rows=2, indices=index.data.ptr, device=1)
    rest = _c.Array(data=values.data.ptr), _c.Array(data=out.data.ptr), workspace.data.ptr, 4096
    with pytest.raises(InputError, match="lists row 9"):
        call("order_free_scatter_strided", sets, how, *rest, None)
    workspace.fill(0)
    sets.on_bad_index = _c.ON_BAD_DEFER
    for _ in range(2):
        call("order_free_scatter_strided", sets, how, *rest, None)
        index[1] = 1
    with pytest.raises(InputError, match="lists row 9"):
        call("order_free_status", sets, workspace.data.ptr, None)


def test_c_refuses_an_element_longer_than_its_first_sets_had(cupy):
    indices, offsets = cupy.arange(10, dtype="i4") % 8, cupy.array([0, 3, 6, 10], "i4")
    values, out = cupy.ones(300), cupy.zeros(8)
    sets = _c.Sets(
        n_elements=2, n_rows=8, indices=indices.data.ptr, offsets=offsets.data.ptr, device=1
    )
    quick = _c.PlanOptions(method=_c.METHODS.index("quick"))
    how = _c.RunnerOptions(device=1, max_elements=100)
    runner = Handle("runner_create_from_sets", sets, quick, how)
    sets.n_elements = 3
    with pytest.raises(InputError, match="max_arity"):
        call("runner_replan", runner, sets, None)
    arrays = _c.Array(data=values.data.ptr), _c.Array(data=out.data.ptr)
    with pytest.raises(InputError, match="max_arity"):
        call("scatter_strided", runner, *arrays, None)


def test_graph_then_replan_same(cupy):
    gc.collect()  # freeing another test's plan would end the capture
    plan, (_values, out), replay = device_faults.graph_of_scatter(5000)
    plan.replan(cells := pairs(5000) // 2)
    out.fill(0)
    replay()
    assert_array_equal(out.get(), np.bincount(cells.get().ravel(), minlength=1000))


@pytest.mark.parametrize("n_later", [5000, 0])
def test_replay_then_scatter_outside(cupy, n_later):
    first, later = pairs(9000), pairs(n_later)
    plan = DynamicPlan(first, n_rows=1000, max_elements=20000)
    values, out = cupy.ones((20000, 2)), cupy.zeros(1000)
    gc.collect()
    replay = captured(lambda: (plan.replan(first, check=False), plan.scatter(values[:9000], out)))
    plan.replan(later)
    replay()
    with pytest.raises(InputError, match="replan before this run") as caught:
        plan.scatter(values[:n_later], out)
    assert caught.value.status == "stale"
    with pytest.raises(RuntimeError, match="new kind of scatter"):
        plan.scatter(values[:n_later], out, op="max")
    plan.replan(later)
    assert plan.scatter(values[:n_later], cupy.zeros(1000)).get().sum() == 2 * n_later


@pytest.mark.parametrize(("prefix", "needs"), [("cupy_", "cupy"), ("torch_", "torch_cuda")])
def test_what_no_call_can_report_fails_a_device_assertion(request, prefix, needs):
    request.getfixturevalue(needs)
    cases = [name for name in vars(device_faults) if name.startswith(prefix)]

    def run(case):
        command = [sys.executable, device_faults.__file__, case]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    with ThreadPoolExecutor(len(cases)) as pool:
        ended = dict(zip(cases, pool.map(run, cases), strict=True))
    unexpected = [
        f"{case}: {end.stdout[-300:]} {end.stderr[-1500:]}"
        for case, end in ended.items()
        if not (end.returncode and "all was well" in end.stdout)
        # After the assertion's own words, CUDA may report no more than a failed launch.
        or not ("device-side assert" in end.stderr or "Assertion `colorsched" in end.stderr)
    ]
    assert not unexpected, "\n".join(unexpected)
