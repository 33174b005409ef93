"""Types, means and layouts, which are the same with a plan and without."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers

import colorsched
from colorsched import _operands

CELLS = banded_cells(60, 3) - 1  # some are skipped
N_ROWS = 36  # and some rows untouched
COUNTS = np.bincount(CELLS[CELLS >= 0], minlength=N_ROWS)


@pytest.fixture(params=["no plan", "grow", "quick"])
def scatter(request, arrays):
    cells = arrays.put(CELLS)
    if request.param == "no plan":
        return partial(colorsched.scatter, index=cells, n_rows=N_ROWS)
    return colorsched.Plan(cells, n_rows=N_ROWS, method=request.param, tile_entries=32).scatter


@pytest.fixture
def no_copy(monkeypatch):
    monkeypatch.setattr(_operands.Operand, "copy", lambda *_: pytest.fail("it was copied"))


def sums(values, row=()):
    wide = values.astype(np.result_type(values, np.float64))
    return serial(CELLS, wide, np.zeros((N_ROWS, *row), wide.dtype))


def broadcast(array, shape):
    return array.expand(shape) if hasattr(array, "expand") else np.broadcast_to(array, shape)


@pytest.mark.parametrize("dtype", ["float16", "complex64", "complex128"])
def test_sums_are_rounded_once(arrays, scatter, dtype):
    values = whole_numbers((*CELLS.shape, 3), dtype)
    values += 1j * values[::-1] if dtype != "float16" else 0
    expected = sums(values, (3,)).astype(dtype)
    assert_array_equal(arrays.get(scatter(arrays.put(values))), expected, strict=True)
    columns = arrays.put(values.swapaxes(0, 2).copy()).swapaxes(0, 2)
    assert_array_equal(arrays.get(scatter(columns)), expected)


def test_numpy_has_bfloat16_through_ml_dtypes():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    values = whole_numbers(CELLS.shape).astype(bfloat16)
    expected = sums(values.astype(float)).astype(bfloat16)
    assert_array_equal(colorsched.scatter(values, CELLS, N_ROWS), expected, strict=True)
    assert_array_equal(colorsched.Plan(CELLS, n_rows=N_ROWS).scatter(values), expected)


def test_a_mean_replaces_the_touched_rows(arrays, scatter):
    values = whole_numbers(CELLS.shape)
    found = scatter(arrays.put(values), out=arrays.put(np.full(N_ROWS, 7.0)), op="mean")
    expected = np.where(COUNTS, sums(values) / COUNTS.clip(1), 7)
    np.testing.assert_allclose(arrays.get(found), expected, rtol=1e-15)


@pytest.mark.usefixtures("no_copy")
@pytest.mark.parametrize("shape", [(1, 1, 1), (60, 1, 2), (1, 3, 2), (60, 3, 1), (1, 1, 2)])
def test_broadcast_values_are_not_copied(arrays, scatter, shape):
    values, full = whole_numbers(shape), (*CELLS.shape, 2)
    found = scatter(broadcast(arrays.put(values), full))
    assert_array_equal(arrays.get(found), sums(np.broadcast_to(values, full), (2,)))


@pytest.mark.parametrize("row", [(), (2, 2)])
def test_an_element_may_have_one_value(arrays, scatter, row):
    values = whole_numbers((60, 1, *row))
    given = arrays.put(values).swapaxes(-1, -2) if row else arrays.put(values)
    expected = sums(arrays.get(given).repeat(3, axis=1), row)
    assert_array_equal(arrays.get(scatter(given)), expected)


@pytest.mark.parametrize(("batch", "row"), [((2,), ()), ((2,), (3,)), ((2, 1, 3), (2,))])
def test_the_axes_before_axis_are_a_batch(arrays, scatter, batch, row):
    values = whole_numbers(batch + CELLS.shape + row)
    found = arrays.get(scatter(arrays.put(values), axis=len(batch)))
    assert found.shape == (*batch, N_ROWS, *row)
    for member in np.ndindex(batch):
        assert_array_equal(found[member], sums(values[member], row))


@pytest.mark.usefixtures("no_copy")
def test_slices_grids_and_batches_of_scalars_are_not_copied(arrays, scatter):
    values, expected = whole_numbers((4, CELLS.size)), whole_numbers((2, 6, 6, 2), seed=1)
    out = arrays.put(expected)
    scatter(arrays.put(values)[::2], out=out[..., 1], axis=-1)
    expected[..., 1] += sums(values[::2].T, (2,)).T.reshape(2, 6, 6)
    assert_array_equal(arrays.get(out), expected)


def test_the_inside_of_a_grid_is_written_and_nothing_else(arrays, scatter):
    values, expected = whole_numbers((CELLS.size, 3, 3)), whole_numbers((8, 8, 2, 2), seed=1)
    out = arrays.put(expected)
    scatter(arrays.put(values)[:, :2, :2], out=out[1:-1, 1:-1])
    expected[1:-1, 1:-1] += sums(values[:, :2, :2], (2, 2)).reshape(6, 6, 2, 2)
    assert_array_equal(arrays.get(out), expected)


@pytest.mark.parametrize("arrays", ["numpy", "cupy"], indirect=True)
@pytest.mark.usefixtures("no_copy")
def test_strides_may_be_negative(arrays, scatter):
    values, out = whole_numbers((*CELLS.shape, 2)), arrays.put(np.zeros((N_ROWS, 2)))
    scatter(arrays.put(values)[::-1, :, ::-1], out=out[::-1])
    assert_array_equal(arrays.get(out)[::-1], sums(values[::-1, :, ::-1], (2,)))


@pytest.mark.parametrize("arrays", ["numpy"], indirect=True)
@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (np.ones(180, int), {"op": "mean"}, "mean"),
        (np.ones(180, complex), {"op": "max"}, "complex"),
        (np.ones(180), {"axis": 1}, "`axis` is 1"),
        (np.ones((180, 2)), {"axis": 1}, "from axis 1 it must start with"),
        (np.ones((2, 180)), {"axis": 1, "out": np.ones((3, 36))}, r"must be \(2, 36\)"),
        (np.ones(180), {"out": np.ones((6, 5))}, "as a grid"),
    ],
)
def test_what_has_no_meaning_is_refused(scatter, values, options, message):
    with pytest.raises(ValueError, match=message):
        scatter(values, **options)


def test_a_dynamic_plan_takes_the_layouts_and_means():
    plan = colorsched.DynamicPlan(CELLS, n_rows=N_ROWS, max_elements=99, max_arity=5)
    values = whole_numbers((2, 60, 1), complex)
    expected = [sums(member.repeat(3, axis=1)) for member in values]
    assert_array_equal(plan.scatter(values, axis=1), expected)
    ones = np.ones(CELLS.shape, np.float16)
    assert_array_equal(plan.scatter(ones, op="mean"), COUNTS > 0)
