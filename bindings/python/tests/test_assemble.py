"""Matrices from element matrices, against SciPy's sum of COO entries."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, python_blocks, whole_numbers, wide_reals
from scipy.sparse import coo_array, csr_array, csr_matrix

import colorsched
from colorsched import InputError, matrix_pattern

VELOCITY = banded_cells(60, 6) - 1
PRESSURE = banded_cells(60, 3, seed=1) // 2


def blocked(dofs, block):
    return [(np.array(cell, int)[:, None] * block + np.arange(block)).ravel() for cell in dofs]


def coo_sum(rows, columns, matrices, shape):
    entries = [
        (matrix[a][b], i, j)
        for own_rows, own_columns, matrix in zip(rows, columns, matrices, strict=True)
        for a, i in enumerate(own_rows)
        for b, j in enumerate(own_columns)
        if min(i, j) >= 0
    ]
    data, *places = map(np.array, zip(*entries, strict=True))
    return coo_array((data, tuple(places)), shape).tocsr()


def assert_same(found, expected):
    assert (found.format, found.shape, found.dtype) == ("csr", expected.shape, expected.dtype)
    for name in "indptr", "indices", "data":
        assert_array_equal(getattr(found, name), getattr(expected, name))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("block", [1, 2])
def test_a_square_matrix_from_each_form_of_input(dtype, block):
    pattern = matrix_pattern(VELOCITY, block=block, n_rows=40)
    matrices = whole_numbers((60, 6 * block, 6 * block), dtype)
    dofs = blocked(VELOCITY, block)
    expected = coo_sum(dofs, dofs, matrices, (40 * block, 40 * block))
    forms = matrices, np.asfortranarray(matrices), [*matrices], matrices.reshape(60, -1)
    for given in *forms, matrices.ravel():
        assert_same(pattern.assemble(given), expected)


def test_the_rectangular_matrices_of_stokes():
    matrices = whole_numbers((60, 3, 12))
    expected = coo_sum(PRESSURE, blocked(VELOCITY, 2), matrices, (PRESSURE.max() + 1, 80))
    divergence = matrix_pattern(PRESSURE, column_dofs=VELOCITY, column_block=2, n_columns=40)
    gradient = matrix_pattern(VELOCITY, block=2, n_rows=40, column_dofs=PRESSURE)
    assert_same(divergence.assemble(matrices), expected)
    assert_same(gradient.assemble(matrices.transpose(0, 2, 1)), expected.T.tocsr())


def on_host(matrix, arrays):
    if not arrays.on_gpu:
        return matrix
    if hasattr(matrix, "get"):
        return matrix.get()
    parts = matrix.values(), matrix.col_indices(), matrix.crow_indices()
    return csr_array(tuple(map(arrays.get, parts)), shape=tuple(matrix.shape))


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.complex128, np.complex64])
def test_the_bits_are_the_serial_loops_on_any_device(arrays, dtype):
    rows, columns = banded_cells(3000), banded_cells(3000, 3, seed=1)
    matrices = wide_reals((3000, 4, 6)).astype(dtype)
    if np.iscomplexobj(matrices):
        matrices += 1j * matrices[::-1]
    pattern = matrix_pattern(rows, column_dofs=columns, column_block=2)
    expected = np.zeros(pattern.shape, dtype)
    np.add.at(expected, (rows[:, :, None], np.array(blocked(columns, 2))[:, None, :]), matrices)
    placed = arrays.put(matrices)
    turned = arrays.put(matrices.transpose(0, 2, 1).copy()).swapaxes(1, 2)
    for given in placed, turned, list(placed), placed.reshape(-1):
        found = pattern.assemble(given)
        assert isinstance(found, csr_matrix) != arrays.on_gpu
        assert on_host(found, arrays).toarray().tobytes() == expected.tobytes()


def test_the_manuals_advice_for_scikit_fem_gives_its_matrices():
    skfem = pytest.importorskip("skfem")
    velocity = skfem.Basis(skfem.MeshTri().refined(2), skfem.ElementVector(skfem.ElementTriP2()))
    pressure = velocity.with_element(skfem.ElementTriP1())
    (advice,) = (block for block in python_blocks("docs/python.md") if ".elemental" in block)
    exec(advice, names := {"colorsched": colorsched})
    for kernel, trial, test in (
        (lambda u, q, _: (u.grad[0, 0] + u.grad[1, 1]) * q, velocity, pressure),  # Taylor-Hood
        (lambda p, q, _: p.grad[0] * q, pressure, pressure),  # square, but not symmetric
    ):
        form = skfem.BilinearForm(kernel)
        matrix = names["assemble"](form, trial, test)
        assert abs(matrix - form.assemble(trial, test)).max() < 1e-14


def test_elements_of_several_sizes():
    rows, columns = [[0, 1, 2], [2, -1], [], [3]], [[1], [0, 1, 4], [2], [4, 4]]
    matrices = [whole_numbers((len(r), len(c))) for r, c in zip(rows, columns, strict=True)]
    offsets = np.cumsum([0, *map(len, columns)])
    for given in {}, {"column_dofs": np.concatenate(columns), "column_offsets": offsets}:
        pattern = matrix_pattern(rows, **{"column_dofs": columns, **given})
        assert_same(pattern.assemble(matrices), coo_sum(rows, columns, matrices, (4, 5)))


def test_no_elements_give_an_empty_matrix():
    matrix = matrix_pattern(np.empty((0, 3), int), n_rows=2).assemble(np.empty((0, 3, 3)))
    assert (matrix.shape, matrix.nnz) == ((2, 2), 0)


def test_the_threads_change_no_bit():
    dofs, matrices = banded_cells(20_000), wide_reals((20_000, 4, 4))
    assert_same(*(matrix_pattern(dofs).assemble(matrices, threads=n) for n in (1, 3)))


def test_one_matrix_may_be_broadcast():
    matrices = np.broadcast_to(whole_numbers((3, 3)), (60, 3, 3))
    pattern = matrix_pattern(PRESSURE)
    assert_same(pattern.assemble(matrices), coo_sum(PRESSURE, PRESSURE, matrices, pattern.shape))


def test_a_matrix_shares_nothing():
    pattern, matrices = matrix_pattern([[0, 1]]), np.array([[[1.0, 0], [0, 1]]])
    first, second = pattern.assemble(matrices), pattern.assemble(matrices)
    others = matrices, *list(pattern)[:3], second.data, second.indices, second.indptr
    for own in first.data, first.indices, first.indptr:
        assert not any(np.shares_memory(own, other) for other in others)
    first.eliminate_zeros()
    assert (first.nnz, second.nnz, pattern.assemble(matrices).nnz) == (2, 4, 4)


def test_copies_of_a_pattern_keep_its_shape():
    pattern = matrix_pattern([[0]], column_dofs=[[1]], n_columns=3)
    for other in pickle.loads(pickle.dumps(pattern)), copy.deepcopy(pattern):
        assert other.assemble([[[2.0]]]).toarray().tolist() == [[0, 2, 0]]


@pytest.mark.parametrize(
    ("matrices", "error", "message"),
    [
        (np.ones((60, 6, 3)), ValueError, r"element 0 has shape \(6, 3\); it must be \(3, 6\)"),
        ([np.ones((3, 6))] * 59 + [np.ones((6, 3))], ValueError, "element 59"),
        (np.ones((59, 3, 6)), ValueError, "59 matrices for 60 elements"),
        (np.ones((3, 6)), ValueError, r"\(60, rows, columns\) or \(1080,\)"),
        (np.ones((60, 3, 6), bool), TypeError, "`element_matrices` holds bool"),
    ],
)
def test_bad_element_matrices_are_refused(matrices, error, message):
    with pytest.raises(error, match=message):
        matrix_pattern(PRESSURE, column_dofs=VELOCITY).assemble(matrices)


def test_bad_columns_are_refused():
    for option in {"n_columns": 3}, {"column_block": 1}, {"column_offsets": [0]}:
        with pytest.raises(ValueError, match="need `column_dofs`"):
            matrix_pattern(PRESSURE, block=2, **option)
    with pytest.raises(InputError, match="elements"):
        matrix_pattern(PRESSURE, column_dofs=VELOCITY[1:])
    with pytest.raises(InputError, match="-1"):
        matrix_pattern([[0]], column_dofs=[[-1]], n_columns=1, strict=True)
