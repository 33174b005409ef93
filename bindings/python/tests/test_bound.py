import copy
import math
from fractions import Fraction

import numpy as np
import pytest

from colorsched import Bound, BoundError, InputError

VALUES = np.random.default_rng(0).uniform(-3, 3, 1000)


def test_values_and_sums_go_to_the_nearest_tick(arrays):
    bound = Bound(3, 1000)
    assert 3000 * 2**-52 <= bound.tick <= 3001 * 2**-51
    tick = Fraction(bound.tick)
    for method, given in (bound.round_values, VALUES), (bound.round_sums, 1000 * VALUES):
        array = arrays.put(given)
        assert method(array, check=True) is array
        assert arrays.get(array).tolist() == [round(Fraction(x) / tick) * tick for x in given]


def test_plain_sums_of_rounded_values_are_exact_in_any_order():
    bound = Bound(3, len(VALUES))
    start, values = bound.round_sums(np.array([2999.9])), bound.round_values(VALUES.copy())
    for seed in range(5):
        shuffled = np.random.default_rng(seed).permutation(values)
        assert np.cumsum([*start, *shuffled])[-1] == sum(map(Fraction, [*start, *values]))


@pytest.mark.parametrize("bad", [-3.5, math.inf, math.nan])
def test_a_value_past_the_bound_is_reported_once(arrays, bad):
    bound = Bound(3, 10)
    with pytest.raises(BoundError, match="past the bound") as caught:
        bound.round_values(arrays.put(np.array([1, bad])), check=True)
    np.testing.assert_equal(caught.value.seen, abs(bad))
    bound.round_sums(arrays.put(np.array([10 * bad])), check=False)
    with pytest.raises(BoundError, match="a sum started from") as caught:
        bound.check()
    np.testing.assert_equal(caught.value.seen, abs(bad))
    bound.check()


def test_the_cpu_reports_unasked_and_a_copy_outlives_its_original():
    bound = copy.copy(Bound(3, 10))
    assert repr(bound) == "colorsched.Bound(largest=3.0, count=10)"
    with pytest.raises(BoundError):
        bound.round_values(np.array([4.0]))


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="`largest` is -1"):
        Bound(-1, 1)
    with pytest.raises(ValueError, match="`count` is"):
        Bound(1, 2**64 + 1)
    with pytest.raises(TypeError, match="must hold float64"):
        Bound(1, 1).round_values(np.ones(1, np.float32))
    with pytest.raises(ValueError, match="`sums` is written in place"):
        Bound(1, 1).round_sums(np.ones(4)[::2])
