import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers
from scipy.sparse import csr_matrix

from colorsched import InputError, Plan, VerificationError, matrix_pattern, read

CELLS = banded_cells()


@pytest.mark.parametrize("method", ["grow", "metis", "greedy", "ordered", "quick", "quick-flat"])
def test_the_elements_of_one_color_share_no_row(method):
    tiled = method in ("grow", "metis", "quick")
    plan = Plan(CELLS, method=method, tile_entries=128 if tiled else 0)
    assert plan.verify().method == method
    assert plan.info.tiled == tiled
    groups = plan.groups()
    assert_array_equal(np.sort(np.concatenate(groups)), np.arange(len(CELLS)))
    for color, group in enumerate(groups):
        assert set(plan.colors[group]) == {color}
        rows = [row for cell in CELLS[group] for row in set(cell)]
        assert len(rows) == len(set(rows))
    assert len(set(plan.schedule.tile)) == plan.info.tiles
    assert len(set(plan.schedule.tile_color)) == plan.info.tile_colors
    assert len(groups) == plan.info.colors
    assert max(map(len, groups)) == plan.info.largest_color
    with pytest.raises(ValueError, match="read-only"):
        plan.colors[0] = 0


def test_strict_refuses_padding_wherever_cells_are_taken(tmp_path):
    cells = [[0, 1, 2], [2, 3, -1]]
    Plan(cells).save(saved := tmp_path / "plan")
    for take in (
        Plan,
        matrix_pattern,
        lambda given, **options: Plan.load(saved, given, **options),
        lambda given, **options: Plan.from_colors(given, [0, 1], **options),
    ):
        take(cells)
        with pytest.raises(InputError, match="element 1 lists -1 at corner 2") as refusal:
            take(cells, strict=True)
        assert refusal.value.element == 1
        with pytest.raises(InputError, match="only -1 is padding") as refusal:
            take([[0, 1, 2], [2, 3, -2]])
        assert (refusal.value.element, refusal.value.row) == (1, -2)
    assert Plan(CELLS.clip(0), strict=True).verify().elements == len(CELLS)
    (padded := tmp_path / "padded.ws").write_text("2 0\n1 -1\n")
    assert read(padded).cells.tolist() == [2, 0, 1]
    with pytest.raises(InputError, match=r"padded\.ws:2: element 1 lists -1"):
        read(padded, strict=True)


def test_options_reach_the_planner():
    plain = Plan(CELLS, method="greedy").info
    assert Plan(CELLS, method="greedy", balance=True).info.smallest_color > plain.smallest_color
    assert Plan(CELLS, method="greedy", granule=8).info.colors > plain.colors
    by_index = Plan(CELLS, tile_entries=64, points=np.arange(600)[:, None]).verify()
    shuffled = Plan(CELLS, tile_entries=64, points=whole_numbers((600, 3))).verify()
    assert by_index.tile_entries == 64
    assert by_index.tiles_per_row < shuffled.tiles_per_row


@pytest.mark.parametrize("dtype", ["uint8", ">i2", "uint64"])
def test_any_integer_array_gives_the_same_plan(dtype):
    cells = np.asfortranarray(CELLS.astype(dtype))
    assert_array_equal(Plan(cells).colors, Plan(CELLS.tolist()).colors)


def test_cells_may_come_from_any_framework(arrays):
    assert_array_equal(Plan(arrays.put(CELLS), method="grow").colors, Plan(CELLS).colors)


def test_the_plan_keeps_its_own_copy_of_the_cells():
    cells = CELLS.astype(np.int32)
    plan = Plan(cells)
    cells[:] = 10**6
    assert plan.verify().elements == len(CELLS)


@pytest.mark.parametrize(
    ("cells", "options"),
    [([[0, 1, 2], [], [2, -1, 2, 4]], {}), ([0, 1, 2, 2, -1, 2, 4], {"offsets": [0, 3, 3, 7]})],
)
def test_mixed_arity(cells, options):
    plan = Plan(cells, n_rows=6, **options)
    assert plan.verify().elements == 3
    assert_array_equal(plan.scatter(2 ** np.arange(7)), [1, 2, 4 + 8 + 32, 0, 64, 0])


@pytest.mark.parametrize("cells", [[], np.empty((0, 4), int), [[], []], [[-1, -1]]])
def test_nothing_to_write(cells):
    plan = Plan(cells)
    assert plan.scatter(np.ones(np.shape(cells))).shape == (0,)
    assert len(plan.colors) == sum(map(len, plan.groups())) == len(cells)
    assert_array_equal(Plan(cells, n_rows=2).scatter(np.ones(np.shape(cells))), [0, 0])


@pytest.mark.parametrize(
    ("cells", "options", "exception", "message"),
    [
        ([[0.0, 1.0]], {}, TypeError, "integers, not float64"),
        ([[True]], {}, TypeError, "integers, not bool"),
        ([[0, 1], [0.5]], {}, TypeError, "integers"),
        (np.ma.array([[0, 1]], mask=[[0, 1]]), {}, TypeError, "masked"),
        (np.zeros((2, 2, 2), int), {}, ValueError, "shape"),
        ([[2**32]], {}, ValueError, "4294967296"),
        (np.array([[2**64 - 1]], np.uint64), {}, ValueError, "32 bits"),
        ([0, 1], {"offsets": [0, 3]}, ValueError, "from 0 to 2"),
        ([0, 1], {"offsets": []}, ValueError, "from 0 to 2"),
        ([0, 1], {"offsets": [0, 9, 2]}, ValueError, "falls at element 1"),
        ([[0, 1]], {"offsets": [0, 2]}, ValueError, "one dimension"),
        (
            [[0]],
            {"method": "imported"},
            ValueError,
            "one of grow, greedy, metis, ordered, quick, quick-flat$",
        ),
        ([[0]], {"effort": 2**32}, ValueError, "`effort` is 4294967296"),
        ([[0]], {"effort": 1.5}, TypeError, "`effort`"),
        ([[0]], {"effort": 4}, InputError, "effort"),
        ([[0]], {"n_rows": 2**64 + 1}, ValueError, "n_rows"),
        ([[0]], {"points": [[0.0], [1.0]]}, ValueError, "points"),
    ],
)
def test_bad_plans_are_refused(cells, options, exception, message):
    with pytest.raises(exception, match=message):
        Plan(cells, **options)


def test_errors_name_what_is_at_fault():
    with pytest.raises(InputError) as caught:
        Plan([[0, 1], [1, 7]], n_rows=3)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.element, error.row, error.other_element) == ("invalid", 1, 7, None)
    with pytest.raises(InputError, match="tiled plan"):
        Plan(CELLS, method="greedy").verify(engine="tiles")


def test_own_colors_are_checked():
    cells = [[0, 1], [2, 3], [1, 2]]
    assert_array_equal(Plan.from_colors(cells, [5, 5, 9]).colors, [0, 0, 1])
    with pytest.raises(VerificationError) as caught:
        Plan.from_colors(cells, [0, 1, 1])
    assert ({caught.value.element, caught.value.other_element}, caught.value.row) == ({1, 2}, 2)
    with pytest.raises(ValueError, match="shape"):
        Plan.from_colors(cells, [0, 1])


def test_saved_pickled_and_copied_plans_give_the_same_bits(tmp_path):
    plan = Plan(CELLS, n_rows=300, tile_entries=100)
    plan.save(path := tmp_path / "é .plan")
    values = np.random.default_rng(0).random(CELLS.shape)
    expected = plan.scatter(values, engine="tiles")
    loaded = Plan.load(path, CELLS, n_rows=300)
    for other in loaded, pickle.loads(pickle.dumps(plan)), copy.deepcopy(plan), copy.copy(plan):
        assert other.info == plan.info
        assert_array_equal(other.scatter(values, engine="tiles"), expected)


def test_bad_plan_files_are_refused(tmp_path):
    Plan(CELLS).save(path := tmp_path / "a.plan")
    (cut := tmp_path / "cut.plan").write_bytes(path.read_bytes()[:-9])
    cases = (path, CELLS[::-1], "stale"), (cut, CELLS, "damaged"), ("no.plan", CELLS, "invalid")
    for file, cells, status in cases:
        with pytest.raises(InputError) as caught:
            Plan.load(file, cells)
        assert caught.value.status == status
    with pytest.raises(ValueError, match="null byte"):
        Plan([[0]]).save(f"{path}\0.new")
    with pytest.raises(OSError, match="/dev/full"):
        Plan(CELLS).save("/dev/full")


@pytest.mark.parametrize("block", [1, 2])
def test_matrix_assembly_equals_a_dense_loop(block):
    dofs = [[0, 1, 2], [2, -1], [4, 1]]
    pattern = matrix_pattern(dofs, block=block, full_diagonal=True)
    lists = [(np.array(cell)[:, None] * block + np.arange(block)).ravel() for cell in dofs]
    n = 5 * block
    places = np.array([-1 if min(i, j) < 0 else i * n + j for r in lists for i in r for j in r])
    values = whole_numbers(places.shape)
    plan = Plan(pattern.slots, offsets=pattern.slot_offsets, n_rows=len(pattern.indices))
    dense = np.zeros((n, n))
    dense[np.repeat(np.arange(n), np.diff(pattern.indptr)), pattern.indices] = plan.scatter(values)
    assert_array_equal(dense.ravel(), serial(places, values, np.zeros(n * n)))
    assert np.diff(pattern.indptr)[3 * block] == 1


def test_matrices_share_no_arrays_with_the_pattern():
    pattern = matrix_pattern([[0, 1], [1, 2]])
    plan = Plan(pattern.slots, n_rows=len(pattern.indices))

    def assemble(values):
        return csr_matrix((plan.scatter(values), pattern.indices, pattern.indptr))

    assemble(np.array([[1.0, 0, 0, 1], [1, -1, -1, 1]])).eliminate_zeros()
    assert assemble(np.ones((2, 4))).toarray().tolist() == [[1, 1, 0], [1, 2, 1], [0, 1, 1]]
    indptr, *_ = pickle.loads(pickle.dumps(pattern))
    assert indptr.tolist() == [0, 2, 5, 7]


def test_points_per_row_stand_for_their_means():
    points = np.random.default_rng(0).integers(0, 99, (CELLS.max() + 1, 2)).astype(float)
    means = [points[cell[cell >= 0]].mean(axis=0) for cell in CELLS]
    expected = Plan(CELLS, points=means, tile_entries=64).schedule.tile
    offsets = np.arange(len(CELLS) + 1) * CELLS.shape[1]
    for cells, given in (CELLS, None), (CELLS.ravel(), offsets):
        plan = Plan(cells, offsets=given, points=points, tile_entries=64)
        assert_array_equal(plan.schedule.tile, expected)
