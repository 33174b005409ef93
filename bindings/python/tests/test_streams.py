"""Streams, graphs and devices. All but the first test need a GPU."""

import copy
import gc
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import banded_cells, serial, whole_numbers

from colorsched import Plan
from colorsched._dynamic import Turns

CELLS = banded_cells(300_000)
SLEEP_CYCLES = 100_000_000
SLEEP = """extern "C" __global__ void sleep(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


@pytest.fixture(scope="module")
def case(gpu):
    """A plan whose runs pass through the runner's scratch, some values, and their sums."""
    plan = Plan(CELLS, tile_entries=64)
    values = whole_numbers(CELLS.shape)
    return plan, values, serial(CELLS, values, np.zeros(plan.n_rows))


def test_a_dynamic_plan_follows_other_streams_but_not_across_a_capture():
    @dataclass
    class Recorder:
        capturing: str
        waits: list

        def is_capturing(self, stream):
            return stream in self.capturing

        def wait(self, stream, earlier):
            self.waits.append(earlier)

    taken = Turns()
    turns = [  # the stream, those that capture, and those it must wait for
        ("a", "", ""),
        ("a", "", ""),
        ("b", "", "a"),
        ("c", "cd", ""),
        ("d", "cd", "c"),
        ("a", "", "bd"),
        ("a", "", ""),
    ]
    for stream, capturing, waits in turns:
        taken.take(recorder := Recorder(capturing, []), ord(stream), stream)
        assert recorder.waits == list(waits)


def test_verify_on_the_gpu(case):
    assert case[0].verify(device="cuda", dtype="float32", width=3).elements == len(CELLS)


def test_torch_runs_in_the_current_stream_and_after_earlier_ones(torch_cuda, case):
    torch, (plan, values, expected) = torch_cuda, case
    ready = torch.tensor(values, device="cuda")
    late = torch.zeros_like(ready)
    outs = [plan.scatter(late) for _ in range(2)]
    slow, other = torch.cuda.Stream(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(slow):
        torch.cuda._sleep(SLEEP_CYCLES)
        plan.scatter(late.copy_(ready), outs[0])
        first_run = slow.record_event()
    with torch.cuda.stream(other):
        plan.scatter(ready, outs[1])
    assert not first_run.query(), "the host was blocked"
    other.synchronize()
    assert first_run.query()
    for out in outs:
        assert_array_equal(out.cpu().numpy(), expected)


def test_a_copy_takes_no_turns_with_its_plan(torch_cuda, case):
    torch, (plan, values, expected) = torch_cuda, case
    source, twin = torch.tensor(values, device="cuda"), copy.copy(plan)
    outs = [each.scatter(source) for each in (plan, twin)]
    slow, other = torch.cuda.Stream(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(slow):
        torch.cuda._sleep(10 * SLEEP_CYCLES)
        plan.scatter(source, outs[0])
    with torch.cuda.stream(other):
        twin.scatter(source, outs[1])
    other.synchronize()
    assert not slow.query()
    slow.synchronize()
    for out in outs:
        assert_array_equal(out.cpu().numpy(), 2 * expected)


def test_cupy_runs_in_the_current_stream_and_after_earlier_ones(cupy, case):
    plan, values, expected = case
    ready = cupy.array(values)
    late = cupy.zeros_like(ready)
    outs = [plan.scatter(late) for _ in range(2)]
    sleep = cupy.RawKernel(SLEEP, "sleep")
    sleep((1,), (1,), (np.int64(1),))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as slow:
        sleep((1,), (1,), (np.int64(SLEEP_CYCLES),))
        late.data.copy_from_device_async(ready.data, ready.nbytes, slow)
        plan.scatter(late, outs[0])
        first_run = slow.record()
    with cupy.cuda.Stream(non_blocking=True) as other:
        plan.scatter(ready, outs[1])
    assert not first_run.done, "the host was blocked"
    other.synchronize()
    assert first_run.done
    for out in outs:
        assert_array_equal(out.get(), expected)
    with cupy.cuda.Stream.ptds:
        assert_array_equal(plan.scatter(ready).get(), expected)


def test_torch_captures_a_graph(torch_cuda, case):
    torch, (plan, values, expected) = torch_cuda, case
    source = torch.tensor(values, device="cuda")
    out = plan.scatter(source)
    gc.collect()  # freeing another test's plan would end the capture
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        with pytest.raises(RuntimeError, match="before the capture"):
            plan.scatter(source, out, op="max")
        plan.scatter(source, out)
    graph.replay()
    graph.replay()
    assert_array_equal(plan.scatter(source, out).cpu().numpy(), 4 * expected)


def test_cupy_captures_a_graph(cupy, case):
    plan, values, expected = case
    source = cupy.array(values)
    out = plan.scatter(source)
    cupy.cuda.Device().synchronize()
    gc.collect()
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        plan.scatter(source, out)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert_array_equal(plan.scatter(source, out).get(), 4 * expected)


def test_arrays_on_different_devices_are_refused(torch_cuda):
    ones = torch_cuda.ones(1)
    for values, out in (ones, ones.cuda()), (ones.cuda(), ones):
        with pytest.raises(ValueError, match="but `out` is on c"):
            Plan([0]).scatter(values, out)


def test_the_arrays_choose_the_gpu(torch_cuda, case):
    torch, (plan, values, expected) = torch_cuda, case
    if torch.cuda.device_count() < 2:
        pytest.skip("there is only one GPU")
    for device in "cuda:1", "cuda:0":
        out = plan.scatter(torch.tensor(values, device=device))
        assert (str(out.device), torch.cuda.current_device()) == (device, 0)
        assert_array_equal(out.cpu().numpy(), expected)
