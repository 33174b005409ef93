"""The scatter with no plan."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers, wide_reals

from colorsched import DynamicPlan, InputError, Plan, scatter

CELLS = banded_cells() - 1  # some are skipped
N_ROWS = int(CELLS.max()) + 3  # and some rows untouched


@pytest.mark.parametrize(("dtype", "bits"), [(np.float64, 70), (np.float32, 36)])
def test_sums_are_within_the_promised_error_of_exact_ones(arrays, dtype, bits):
    values = wide_reals(CELLS.shape, dtype)
    sums = arrays.get(scatter(arrays.put(values), arrays.put(CELLS), N_ROWS))
    assert sums.dtype == dtype
    for row, found in enumerate(sums):
        own = [Fraction(float(value)) for value in values[row == CELLS]]
        rounding = Fraction(float(np.spacing(abs(found)))) / 2
        ticks = Fraction(len(own) * max(map(abs, own), default=0), 2**bits)
        assert abs(Fraction(float(found)) - sum(own)) <= rounding + ticks


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("row", [(), (3,), (4, 16)])
def test_bits_depend_on_neither_order_nor_threads_nor_device(arrays, dtype, row):
    rng = np.random.default_rng(1)
    index, values = rng.integers(0, 50, 40_000), wide_reals((40_000, *row), dtype)
    expected = scatter(values, index, 50, threads=1)
    for threads in (0, 0) if arrays.on_gpu else (2, 3):
        order = rng.permutation(len(index))
        found = scatter(arrays.put(values[order]), arrays.put(index[order]), 50, threads=threads)
        assert arrays.get(found).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", ["float64", "float32", "int32", "int64"])
@pytest.mark.parametrize("op", ["add", "min", "max"])
def test_operations_agree_with_a_serial_loop(arrays, dtype, op):
    values = whole_numbers((*CELLS.shape, 2), dtype)
    held = whole_numbers((N_ROWS, 2), dtype, seed=1)
    given = arrays.put(values), arrays.put(CELLS)
    out = arrays.put(held)
    assert scatter(*given, out=out, op=op) is out
    assert_array_equal(arrays.get(out), serial(CELLS, values, held, op))

    touched = np.isin(np.arange(N_ROWS), CELLS)[:, None]
    identity = {"add": 0, "min": 1000, "max": -1000}[op]
    own = serial(CELLS, values, np.full_like(held, identity), op)
    replaced = scatter(*given, N_ROWS, out=arrays.put(held), op=op, replace=True)
    assert_array_equal(arrays.get(replaced), np.where(touched, own, held))
    assert_array_equal(arrays.get(scatter(*given, N_ROWS, op=op)), np.where(touched, own, 0))


def test_sum_is_a_spelling_of_add():
    values = whole_numbers(CELLS.shape)
    expected = serial(CELLS, values, np.zeros(N_ROWS))
    plan = Plan(CELLS, n_rows=N_ROWS)
    dynamic = DynamicPlan(CELLS, n_rows=N_ROWS, max_elements=len(CELLS))
    assert_array_equal(scatter(values, CELLS, N_ROWS, op="sum"), expected)
    assert_array_equal(plan.scatter(values, op="sum"), expected)
    assert_array_equal(dynamic.scatter(values, op="sum"), expected)
    assert plan.verify(op="sum").rows == N_ROWS


def test_views_and_narrow_indices_are_read(arrays):
    values = whole_numbers((3, CELLS.size))
    expected = serial(CELLS, values.T, np.zeros((N_ROWS, 3)))
    for dtype in np.int16, np.int32, np.int64:
        index = arrays.put(CELLS.T.astype(dtype, order="C")).T
        assert_array_equal(arrays.get(scatter(arrays.put(values).T, index, N_ROWS)), expected)


def test_an_index_on_the_host_may_be_a_list():
    assert scatter(np.array([1.0, 2, 4]), [1, -1, 1], 3, strict=False).tolist() == [0, 5, 0]
    assert scatter(np.empty(0), [], 2).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("index", "row", "n_rows"), [((0,), (3,), 2), ((0,), (), 0), ((2, 0), (), 2), ((2,), (0,), 2)]
)
def test_empty_arrays_give_zeros(arrays, index, row, n_rows):
    found = scatter(arrays.put(np.ones(index + row)), arrays.put(np.zeros(index, int)), n_rows)
    assert_array_equal(arrays.get(found), np.zeros((n_rows, *row)), strict=True)


@pytest.mark.parametrize(("bad", "strict"), [(3, None), (2**32 + 1, None), (-2, False), (-1, True)])
def test_a_bad_index_is_reported_unless_it_is_to_be_skipped(arrays, bad, strict):
    given = arrays.put(np.ones((2, 2))), arrays.put(np.array([[0, 1], [bad, 1]]))
    with pytest.raises(InputError, match=str(bad)) as caught:
        scatter(*given, 3, strict=strict)
    assert caught.value.element == 1
    for each in given, [array.ravel() for array in given]:
        assert arrays.get(scatter(*each, 3, check=False)).tolist() == [1, 2, 0]


def test_an_index_past_the_last_row_raises_on_every_device(arrays):
    for n_rows in 4, 0:
        with pytest.raises(InputError, match=f"there are {n_rows} rows"):
            scatter(arrays.put(np.ones(4)), arrays.put(np.array([1, 2, 3, 4])), n_rows)


SHARED = np.zeros(4, np.int64)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"values": [1.0, 2.0]}, TypeError, "`values` is a list"),
        ({"values": np.ones(2, bool)}, TypeError, "`values` holds bool"),
        ({"values": np.ones(2, ">f8")}, TypeError, "`values` holds >f8"),
        ({"values": np.ma.ones(2)}, TypeError, "masked"),
        ({"values": np.ones(3)}, ValueError, r"must start with \(2,\)"),
        ({"index": [0.0, 1.0]}, TypeError, "`index` must hold integers"),
        ({"index": [True, False]}, TypeError, "`index` must hold integers"),
        ({"index": 0}, ValueError, "`index` has shape"),
        ({"n_rows": None}, TypeError, "`n_rows` or `out`"),
        ({"n_rows": -1}, ValueError, "`n_rows` is -1"),
        ({"n_rows": 2.0}, TypeError, "integer"),
        ({"out": np.zeros(3)}, ValueError, r"must be \(2,\)"),
        ({"out": np.zeros(()), "n_rows": None}, ValueError, "`out` has shape"),
        ({"out": np.zeros(2, np.float32)}, TypeError, "`out` holds float32"),
        ({"out": np.zeros((2, 2))}, ValueError, "as a grid"),
        ({"out": np.frombuffer(bytes(16))}, ValueError, "read-only"),
        ({"values": SHARED[:2], "out": SHARED[1:3]}, ValueError, "`values` and `out` overlap"),
        ({"values": SHARED[:2], "index": SHARED[2:], "out": SHARED[2:]}, ValueError, "`index` and"),
        ({"op": "mode"}, ValueError, "`op` is 'mode'"),
        ({"strict": True, "check": False}, ValueError, "pass one of them"),
        ({"threads": -1, "check": False}, InputError, "threads"),
    ],
)
def test_bad_arguments_are_refused(changes, error, message):
    with pytest.raises(error, match=message):
        scatter(**{"values": np.ones(2), "index": [0, 1], "n_rows": 2, **changes})


def test_autograd_is_not_fooled(torch):
    weights, out = torch.ones(2, requires_grad=True), torch.ones(2)
    with pytest.raises(ValueError, match="requires grad"):
        scatter(weights, [0, 1], 2)
    loss = (weights * out).sum()
    scatter(torch.ones(2), torch.tensor([0, 1]), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()
