"""Slips that fail a device assertion, which ends all CUDA work in a process: device_faults.py CASE

Each case does what is right, yields, and then slips.
"""

import sys

import numpy as np

import colorsched


def pairs(n):
    import cupy

    return cupy.asarray(np.random.default_rng(n).integers(0, 1000, (n, 2)))


def captured(step):
    """Runs a step of CuPy's once, and gives a function that replays it and waits."""
    import cupy

    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        step()
        stream.synchronize()
        stream.begin_capture()
        step()
        graph = stream.end_capture()

    def replay():
        cupy.cuda.Device().synchronize()
        graph.launch(stream)
        stream.synchronize()

    return replay


def cupy_graph_with_a_bad_index():
    import cupy

    values, index, out = cupy.ones(4), cupy.arange(4), cupy.zeros(4)
    replay = captured(lambda: colorsched.scatter(values, index, out=out))
    replay()
    index += 1
    yield
    replay()


def graph_of_scatter(n):
    import cupy

    plan = colorsched.DynamicPlan(pairs(n), n_rows=1000, max_elements=20000)
    values, out = cupy.ones((n, 2)), cupy.zeros(1000)
    replay = captured(lambda: plan.scatter(values, out))
    replay()
    return plan, (values, out), replay


def cupy_graph_then_replan_more():
    plan, _arrays, replay = graph_of_scatter(5000)
    plan.replan(pairs(9000))
    yield
    replay()


def cupy_graph_then_replan_fewer():
    plan, _arrays, replay = graph_of_scatter(9000)
    plan.replan(pairs(5000))
    yield
    replay()


def cupy_graph_then_failed_replan():
    plan, _arrays, replay = graph_of_scatter(5000)
    try:
        plan.replan(pairs(5000) + 1)
    except colorsched.InputError:
        yield
    replay()


def cupy_graph_replans_a_bad_index():
    cells = pairs(5000)
    plan = colorsched.DynamicPlan(cells, n_rows=1000, max_elements=5000)
    replay = captured(lambda: plan.replan(cells))
    replay()
    cells += 1
    yield
    replay()


def slip_in_torch(name, index, width=1, **options):
    import torch

    import colorsched.torch

    call, ones = getattr(colorsched.torch, name), torch.ones(4, width, device="cuda")
    call(ones, torch.arange(4, device="cuda"), **options).cpu()
    yield
    call(ones, torch.tensor(index, device="cuda"), **options).cpu()


def torch_dim_size_too_small():
    return slip_in_torch("scatter", [1, 2, 3, 4], dim_size=4)


def torch_wide_scatter_of_minus_one():
    return slip_in_torch("scatter", [0, 1, 2, -1], 64, dim_size=4)


def torch_padded_maximum_of_minus_two():
    return slip_in_torch("scatter", [0, 1, -1, -2], dim_size=4, reduce="max", padding=True)


def torch_gather_past_the_last_row():
    return slip_in_torch("gather", [0, 4], padding=True)


def torch_gather_of_minus_one():
    return slip_in_torch("gather", [0, -1])


if __name__ == "__main__":
    for _ in globals()[sys.argv[1]]():
        print("all was well so far", flush=True)
