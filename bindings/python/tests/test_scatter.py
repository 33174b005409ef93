"""Results and refusals, for every framework and device at hand."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal
from samples import ROOT, banded_cells, serial, whole_numbers

from colorsched import Plan, _c, _source
from colorsched._calls import exception as exception_of

CELLS = banded_cells()
N_ROWS = 230  # the last are untouched


@pytest.fixture
def plan():
    return Plan(CELLS, n_rows=N_ROWS, tile_entries=128)


@pytest.fixture
def no_run(monkeypatch):
    monkeypatch.setattr(_source, "_scatter", lambda *_: pytest.fail("the call reached C"))


@pytest.mark.parametrize("dtype", ["float64", "float32", "int32", "int64"])
def test_results_equal_the_serial_loop(arrays, plan, dtype):
    for row in (), (1,), (3,), (2, 5):
        values = whole_numbers(CELLS.shape + row, dtype)
        start = whole_numbers((N_ROWS, *row), dtype, seed=1)
        for op in "add", "min", "max":
            for engine in "auto", "colors", "tiles", "gather", "atomic":
                out = arrays.put(start)
                assert plan.scatter(arrays.put(values), out=out, op=op, engine=engine) is out
                assert_array_equal(arrays.get(out), serial(CELLS, values, start, op))


@pytest.mark.parametrize(("op", "identity"), [("add", 0), ("min", np.inf), ("max", -np.inf)])
def test_replace_and_a_new_out_leave_only_the_values(arrays, plan, op, identity):
    values = whole_numbers((CELLS.size,))
    alone = serial(CELLS, values, np.full(N_ROWS, float(identity)), op)
    touched = np.isin(np.arange(N_ROWS), CELLS)
    made = plan.scatter(arrays.put(values), op=op)
    assert_array_equal(arrays.get(made), np.where(touched, alone, 0))
    out = plan.scatter(arrays.put(values), arrays.put(np.full(N_ROWS, 7.0)), op=op, replace=True)
    assert_array_equal(arrays.get(out), np.where(touched, alone, 7))


def test_bits_are_those_of_one_cpu_thread(arrays, plan):
    values = np.random.default_rng(0).standard_normal((*CELLS.shape, 3))
    threads = 0 if arrays.on_gpu else 3
    for engine in "auto", "colors", "tiles", "gather":
        result = arrays.get(plan.scatter(arrays.put(values), engine=engine, threads=threads))
        assert result.tobytes() == plan.scatter(values, engine=engine, threads=1).tobytes()
    in_order = arrays.get(Plan(CELLS, method="ordered").scatter(arrays.put(values)))
    assert in_order.tobytes() == serial(CELLS, values, np.zeros_like(in_order)).tobytes()


def random_view(rng, shape):
    """A larger array, and a function that picks `shape` from it with permuted axes and gaps."""
    steps, starts = rng.integers(1, 3, len(shape)), rng.integers(0, 2, len(shape))
    stored = [int(n) for n in np.array(shape) * steps + starts]
    swap = [int(axis) for axis in rng.integers(0, len(shape), 2)]
    stored[swap[0]], stored[swap[1]] = stored[swap[1]], stored[swap[0]]
    picks = tuple(slice(int(a), None, int(b)) for a, b in zip(starts, steps, strict=True))
    return whole_numbers(tuple(stored), seed=rng), lambda array: array.swapaxes(*swap)[picks]


@pytest.mark.parametrize("engine", ["colors", "tiles", "gather"])
def test_views_are_used_in_place(arrays, engine):
    rng = np.random.default_rng(2)
    for seed in range(150):
        cells = banded_cells(rng.choice([1, 2, 70]), rng.choice([1, 2, 4]), seed) - 1
        plan = Plan(cells, n_rows=40, tile_entries=32)
        row = [(), (1,), (3,), (1, 2)][seed % 4]
        values, pick_values = random_view(rng, (cells.shape if seed % 3 else (cells.size,)) + row)
        expected, pick_out = random_view(rng, (40, *row))
        out = arrays.put(expected)
        plan.scatter(pick_values(arrays.put(values)), pick_out(out), engine=engine)
        pick_out(expected)[...] = serial(cells, pick_values(values), pick_out(expected))
        assert_array_equal(arrays.get(out), expected, f"seed {seed}")


def test_threads_share_a_plan(arrays):
    cells = banded_cells(20_000)
    plan = Plan(cells, tile_entries=64)

    def work(seed):
        values = whole_numbers(cells.shape, seed=seed)
        source, out = arrays.put(values), arrays.put(np.zeros(plan.n_rows))
        for _ in range(30):
            plan.scatter(source, out, engine="tiles", threads=0 if arrays.on_gpu else 1)
        assert_array_equal(arrays.get(out), 30 * serial(cells, values, np.zeros(plan.n_rows)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_only_a_first_call_under_capture_is_also_a_runtime_error():
    """Against the library's own words, since only a GPU can draw them from it."""
    source = "".join(path.read_text() for path in (ROOT / "src/host/backend").glob("*.c"))
    quoted = re.search(r'"the first call of its kind[^;]*;', source)[0]
    words = "".join(re.findall('"(.*?)"', quoted)).encode()
    unsupported = _c.STATUSES.index("unsupported")
    assert isinstance(exception_of(_c.Error(status=unsupported, message=words)), RuntimeError)
    assert not isinstance(exception_of(_c.Error(status=unsupported, message=b"no")), RuntimeError)


@pytest.mark.usefixtures("no_run")
@pytest.mark.parametrize(
    ("values", "out", "exception", "message"),
    [
        (np.ones((4, 600)), np.ones(N_ROWS), ValueError, r"start with \(600, 4\) or \(2400,\)"),
        (np.ones(()), np.ones(N_ROWS), ValueError, "`values` has shape"),
        (np.ones(2400), np.ones(N_ROWS - 1), ValueError, r"must be \(230,\)"),
        (np.ones((2400, 3)), np.ones((N_ROWS, 2)), ValueError, r"must be \(230, 3\)"),
        (np.ones(2400), np.ones(N_ROWS, "float32"), TypeError, "`out` holds float32"),
        (np.ones(2400, "int16"), np.ones(N_ROWS, "int16"), TypeError, "holds int16"),
        (np.ones(2400, "complex64"), np.ones(N_ROWS), TypeError, "holds complex64"),
    ],
)
def test_wrong_shapes_and_types_never_reach_c(arrays, plan, values, out, exception, message):
    with pytest.raises(exception, match=message):
        plan.scatter(arrays.put(values), arrays.put(out))


def test_overlap_is_checked_on_every_call(arrays, plan):
    both = arrays.put(np.ones(2400 + N_ROWS))
    plan.scatter(both[:2400], both[2400:])
    plan.scatter(both[N_ROWS:], both[:N_ROWS])
    for values, out in (both[:2400], both[2399:-1]), (both[N_ROWS:], both[1 : N_ROWS + 1]):
        with pytest.raises(ValueError, match="overlap in memory"):
            plan.scatter(values, out)


def misaligned(length):
    return np.zeros(8 * length + 1, np.uint8)[1:].view(np.float64)


@pytest.mark.usefixtures("no_run")
@pytest.mark.parametrize(
    ("values", "out", "message"),
    [
        ([1.0] * 2400, None, "is a list"),
        (np.ones(2400), [0.0] * N_ROWS, "`out` is a list"),
        (np.ma.ones(2400), None, "masked"),
        (np.ones(2400, ">f8"), None, "holds >f8"),
        (misaligned(2400), None, "`values` is not aligned"),
        (np.ones(2400), misaligned(N_ROWS), "`out` is not aligned"),
        (np.ones(2400), np.frombuffer(bytes(8 * N_ROWS)), "read-only"),
        (np.ones(2400), as_strided(np.ones(1), (N_ROWS,), (0,)), "overlap itself"),
        (np.ones((2400, 3)), as_strided(np.ones(999), (N_ROWS, 3), (16, 8)), "overlap itself"),
    ],
)
def test_odd_numpy_arrays_never_reach_c(plan, values, out, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plan.scatter(values, out)


@pytest.mark.filterwarnings("ignore")  # tracing warns of every shape that it sees
def test_tangents_and_traces_are_refused(plan, torch):
    values = torch.ones(CELLS.shape)
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(ValueError, match="`values` has a tangent"):
        plan.scatter(forward.make_dual(values, values))
    if hasattr(torch.jit, "trace"):  # PyTorch 2.16 has none
        with pytest.raises(ValueError, match="trace"):
            torch.jit.trace(lambda v: plan.scatter(v * 1), values)


@pytest.mark.usefixtures("no_run")
def test_odd_tensors_never_reach_c(plan, torch):
    values, out = torch.ones(2400), torch.ones(N_ROWS)
    cases = (
        (values.clone().requires_grad_(), out, "`values` requires grad"),
        (values, out.clone().requires_grad_(), "`out` requires grad"),
        (values, out.numpy(), "`out` is a numpy.ndarray"),
        (values.to_sparse(), out, "dense"),
        (torch.complex(values, values).conj().imag, out, "dense"),
        (values.to("meta"), None, "on meta"),
        (torch.complex(values, values).conj(), None, "resolve_conj"),
        (values, torch.ones(1).expand(N_ROWS), "overlap itself"),
    )
    for bad_values, bad_out, message in cases:
        with pytest.raises((TypeError, ValueError), match=message):
            plan.scatter(bad_values, bad_out)


def test_autograd_notices_that_out_changed(plan, torch):
    out = torch.ones(N_ROWS)
    loss = (torch.ones(N_ROWS, requires_grad=True) * out).sum()
    plan.scatter(torch.ones(2400), out)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert plan.scatter(torch.ones(2400)).sum() == 2400
