import math

import numpy as np
import pytest
from samples import wide_reals

import colorsched

VALUES = wide_reals((100_000,))


def shuffles():
    return (np.random.default_rng(seed).permutation(len(VALUES)) for seed in range(3))


def test_sums_are_exact_in_any_order(arrays):
    for threads, order in enumerate(shuffles()):
        total = colorsched.sum(arrays.put(VALUES[order]), threads=0 if arrays.on_gpu else threads)
        assert (total.shape, float(total)) == ((), math.fsum(VALUES))


def test_a_float32_sum_is_rounded_once(arrays):
    # A float64 would lose the last value, and the tie would then round down.
    total = colorsched.sum(arrays.put(np.array([1, 2**-24, 2**-100], np.float32)))
    assert (arrays.get(total).dtype, float(total)) == (np.float32, 1 + 2**-23)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_dot_is_the_exact_sum_of_the_products(arrays, dtype):
    x, y = VALUES.astype(dtype), wide_reals(VALUES.shape, dtype, seed=1)
    expected = dtype(math.fsum(x.astype(np.float64) * y))
    for order in shuffles():
        assert float(colorsched.dot(arrays.put(x[order]), arrays.put(y[order]))) == expected


@pytest.mark.parametrize("name", ["min", "max"])
def test_an_extremum_comes_with_its_first_position(arrays, name):
    repeated = np.tile(VALUES[:1000], (3, 1))
    with_nans = np.array([[1, np.nan], [2, np.nan]], np.float32)
    for values in repeated, with_nans:
        value, position = getattr(colorsched, name)(arrays.put(values).T)
        np.testing.assert_equal(float(value), getattr(values, name)())
        assert int(position) == getattr(values.T, f"arg{name}")()


def test_arrays_of_no_values_or_no_dimensions(arrays):
    empty = arrays.put(np.empty(0))
    assert float(colorsched.sum(empty)) == float(colorsched.dot(empty, empty)) == 0
    assert float(colorsched.sum(arrays.put(np.array(2.5)))) == 2.5
    with pytest.raises(ValueError, match="no minimum"):
        colorsched.min(empty)


def test_numpy_gets_scalars():
    found = colorsched.max(np.array([1.0, 3.0]))
    assert (type(found.value), type(found.position)) == (np.float64, np.int64)


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="float64 or float32"):
        colorsched.sum(np.arange(3))
    with pytest.raises(TypeError, match="`y` holds float32"):
        colorsched.dot(np.ones(2), np.ones(2, np.float32))
    with pytest.raises(ValueError, match=r"`y` has shape \(3,\)"):
        colorsched.dot(np.ones(2), np.ones(3))


def test_a_star_import_leaves_the_builtins():
    exec("from colorsched import *", names := {})
    assert "dot" in names
    assert not {"sum", "min", "max"} & {*names}
