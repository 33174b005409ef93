import copy
import math
import pickle
import weakref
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
        assert method(array) is array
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
        bound.round_values(values := arrays.put(np.array([1, bad])))
    np.testing.assert_equal(arrays.get(values), [1, math.nan])
    np.testing.assert_equal(caught.value.seen, abs(bad))
    bound.round_sums(arrays.put(np.array([10 * bad])), check=False)
    with pytest.raises(BoundError, match="a sum started from") as caught:
        bound.check()
    np.testing.assert_equal(caught.value.seen, abs(bad))
    bound.check()


def test_values_with_no_known_sums_do_not_pass(arrays):
    """Too many for the count, or added to a start that is no whole ticks."""
    for n in 200, 8:
        bound = Bound(1.0, 8)
        bound.round_values(arrays.put(np.random.default_rng(0).uniform(0.5, 1, n)))
        with pytest.raises(InputError, match="through round_sums first"):
            bound.check()
        bound.check()


def add(bound, arrays, sums, n):
    """Adds `n` ones to the first sum, in the caller's own way."""
    sums[:1] += bound.round_values(arrays.put(np.ones(n))).sum()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_sum_is_checked_where_it_ends(arrays, sign):
    bound = Bound(1.0, 8)
    sums = bound.round_sums(arrays.put(np.zeros(3)))
    edge = 2**53 * bound.tick
    sums[1] = sign * (edge - bound.tick)
    bound.check()
    for end in edge, math.inf, math.nan:
        sums[1] = sign * end
        with pytest.raises(BoundError, match="a sum ended at") as caught:
            bound.check()
        np.testing.assert_equal(caught.value.seen, end / 8)


def test_live_sums_are_rounded_once_for_a_whole_loop(arrays):
    bound = Bound(1.0, 8)
    sums = bound.round_sums(arrays.put(np.zeros(3)))
    for _ in range(3):
        add(bound, arrays, sums, 2)
        bound.check()
    add(bound, arrays, sums, 200)
    del sums
    with pytest.raises(BoundError, match="a sum ended at magnitude 206"):
        bound.check()
    bound.round_values(arrays.put(np.ones(1)))
    with pytest.raises(InputError, match="knows no sums"):
        bound.check()


@pytest.mark.parametrize("lengths", [[8], [200], [8, 8, 8], [200, 8, 8]])
def test_sums_are_seen_even_if_they_were_temporaries(arrays, lengths):
    bound = Bound(1.0, 8)
    for n in lengths:
        add(bound, arrays, bound.round_sums(arrays.put(np.zeros(3))), n)
    if max(lengths) > 8:
        with pytest.raises(BoundError, match="a sum ended at magnitude 200"):
            bound.check()
    bound.check()


@pytest.mark.parametrize("has_values", [False, True])
def test_sums_are_not_kept_alive(arrays, has_values):
    bound, made = Bound(1.0, 8), []
    for _ in range(40):
        made.append(weakref.ref(bound.round_sums(arrays.put(np.zeros(3)))))
        if has_values:
            bound.round_values(arrays.put(np.ones(1)))
        assert sum(ref() is not None for ref in made) <= (1 if has_values else 16)
    bound.check()
    assert all(ref() is None for ref in made)


def test_the_manuals_snippet_works_even_with_gradients(torch):
    bound, forces = Bound(largest=100.0, count=64), torch.zeros(3, dtype=torch.float64)
    nodes, pair_forces = torch.tensor([0, 0, 2]), torch.ones(3, dtype=torch.float64)
    bound.round_sums(forces).index_add_(0, nodes, bound.round_values(pair_forces))
    bound.check()
    assert forces.requires_grad_().tolist() == [2, 0, 1]
    bound.check()


@pytest.mark.parametrize(("count", "share"), [(None, 0.75), (2, 0.375), (100, 0.125)])
def test_usage_counts_values_starts_and_ends(arrays, count, share):
    bound = Bound(8, count)
    assert (bound.count, bound.usage()) == (count, (0, 0, 0))
    sums = bound.round_sums(arrays.put(np.array([0, -2.0])))
    assert bound.usage().sum == 2
    add(bound, arrays, sums, 6)
    del sums
    bound.check()
    assert bound.usage() == (1, 6, share)
    assert bound.usage() == (0, 0, 0)


def test_usage_hides_no_fault_from_the_next_check():
    bound = Bound(1.0)
    sums = bound.round_sums(np.zeros(1))
    sums += 200
    assert bound.usage().share == 200
    sums -= 200
    with pytest.raises(BoundError):
        bound.check()


def test_sums_go_unchecked_only_by_name():
    bound = pickle.loads(pickle.dumps(Bound(1, check_sums=False)))
    assert repr(bound) == "colorsched.Bound(largest=1.0, count=None, check_sums=False)"
    bound.round_values(np.ones(200))
    bound.check()
    sums = bound.round_sums(np.zeros(1))
    sums += 200
    bound.check()
    with pytest.raises(BoundError):
        bound.round_values(np.array([4.0]))


def test_a_copy_outlives_its_original():
    bound = copy.copy(Bound(3, 10))
    assert repr(bound) == "colorsched.Bound(largest=3.0, count=10)"
    with pytest.raises(BoundError):
        bound.round_values(np.array([4.0]))


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="`largest` is -1"):
        Bound(-1, 1)
    for count in 0, 2**64 + 1:
        with pytest.raises(ValueError, match="`count` is"):
            Bound(1, count)
    with pytest.raises(TypeError, match="must hold float64"):
        Bound(1, 1).round_values(np.ones(1, np.float32))
    with pytest.raises(ValueError, match="`sums` is written in place"):
        Bound(1, 1).round_sums(np.ones(4)[::2])
