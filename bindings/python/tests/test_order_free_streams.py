"""The calls with no plan, in streams and graphs. All need a GPU."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers
from test_streams import SLEEP, SLEEP_CYCLES

import colorsched

CELLS = banded_cells(30_000)
VALUES = whole_numbers(CELLS.shape)
N_ROWS = int(CELLS.max())  # so that the highest index is bad, which must not raise


def every_call(bound, values, cells):
    bound.round_values(values, check=False)
    return (
        colorsched.scatter(values.T, cells.T, N_ROWS, check=False),  # the index is copied
        colorsched.sum(values),
        colorsched.dot(values, values),
        *colorsched.max(values),
    )


def assert_right(results, cells):
    sums = serial(cells, VALUES, np.zeros(N_ROWS + 1))[:-1]
    expected = sums, VALUES.sum(), (VALUES**2).sum(), VALUES.max(), VALUES.argmax()
    for found, wanted in zip(results, expected, strict=True):
        assert_array_equal(found.tolist(), wanted)


@pytest.fixture
def bound():
    made = colorsched.Bound(1000, 100)
    gc.collect()  # freeing another test's plan or bound would wait, or end a capture
    return made


def test_torch_runs_in_the_current_stream_without_waiting(torch_cuda, bound):
    torch = torch_cuda
    ready, cells = torch.tensor(VALUES, device="cuda"), torch.tensor(CELLS, device="cuda")
    late = torch.zeros_like(ready)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        every_call(bound, late, cells)  # loads the kernels, and fills the stream's pool
        torch.cuda._sleep(5 * SLEEP_CYCLES)
        results = every_call(bound, late.copy_(ready), cells)
        assert not stream.query(), "the host was blocked"
        assert_right(results, CELLS)


def test_cupy_runs_in_the_current_stream_without_waiting(cupy, bound):
    ready, cells = cupy.array(VALUES), cupy.array(CELLS)
    late = cupy.zeros_like(ready)
    sleep = cupy.RawKernel(SLEEP, "sleep")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        every_call(bound, late, cells)
        sleep((1,), (1,), (np.int64(5 * SLEEP_CYCLES),))
        late.data.copy_from_device_async(ready.data, ready.nbytes, stream)
        results = every_call(bound, late, cells)
        assert not stream.done, "the host was blocked"
        assert_right(results, CELLS)


def test_torch_replays_a_graph_on_new_arrays(torch_cuda, bound):
    torch = torch_cuda
    values, cells = torch.tensor(0 * VALUES, device="cuda"), torch.tensor(CELLS, device="cuda")
    every_call(bound, values, cells)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        results = every_call(bound, values, cells)
        bound.round_values(torch.ones_like(values))  # these two would wait outside a graph
        checked = colorsched.scatter(values, cells, N_ROWS + 1)
        with pytest.raises(RuntimeError, match="check waits"):
            bound.check()
    values.copy_(torch.tensor(VALUES))
    for new in CELLS, CELLS[::-1].copy():
        cells.copy_(torch.tensor(new))
        graph.replay()
        assert_right(results, new)
        assert_array_equal(checked.tolist(), serial(new, VALUES, np.zeros(N_ROWS + 1)))
    values[0, 0] = 2000
    graph.replay()
    with pytest.raises(colorsched.BoundError, match="2000"):
        bound.check()
    assert values[0, 0].isnan()


def test_a_bound_sees_the_sums_of_each_replay(torch_cuda):
    torch, bound = torch_cuda, colorsched.Bound(1, 2)
    values, index = torch.zeros(64, device="cuda").double(), torch.zeros(64, device="cuda").long()

    def step():
        sums = bound.round_sums(values.new_zeros(1))
        sums.index_add_(0, index, bound.round_values(values))

    step()
    bound.check()
    gc.collect()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        step()
    graph.replay()
    bound.check()
    values.fill_(1)
    graph.replay()
    with pytest.raises(colorsched.BoundError, match="a sum ended at magnitude 64"):
        bound.check()


def test_cupy_replays_a_graph_and_spares_later_arrays(cupy, bound):
    with cupy.cuda.Stream() as stream:
        values, cells = cupy.array(0 * VALUES), cupy.array(CELLS)
        every_call(bound, values, cells)
        stream.begin_capture()
        results = every_call(bound, values, cells)
        graph = stream.end_capture()
        # These take up whatever the capture gave back to the pool.
        later = [cupy.full(2048, 7.0) for _ in range(500)]
        values.set(VALUES)
        for new in CELLS, CELLS[::-1].copy():
            cells.set(new)
            graph.launch(stream)
            assert_right(results, new)
        assert all((array.get() == 7).all() for array in later)


def test_arrays_on_different_devices_are_refused(torch_cuda):
    ones, index = torch_cuda.ones(1), torch_cuda.zeros(1, dtype=int)
    for values, rows in (ones, index.cuda()), (ones.cuda(), index):
        with pytest.raises(ValueError, match="but `index` is on c"):
            colorsched.scatter(values, rows, 1)
    with pytest.raises(ValueError, match="but `y` is on cpu"):
        colorsched.dot(ones.cuda(), ones)
