"""colorsched.torch on a GPU: its bits, streams, memory and graphs."""

import gc

import pytest

torch = pytest.importorskip("torch")

import torch_reference as reference
from torch.testing import assert_close
from torch_padded import gather, scatter
from torch_reference import REDUCTIONS, with_gradient

import colorsched.torch
from colorsched import Plan

pytestmark = pytest.mark.usefixtures("torch_cuda")

N_ROWS = 3000
ROWS = torch.randint(-1, N_ROWS - 5, (40_000,), generator=torch.Generator().manual_seed(0))


@pytest.fixture(params=["tensor", "plan", "quick plan"])
def index(request):
    if request.param == "tensor":
        return ROWS.cuda()
    method = "quick" if request.param == "quick plan" else "greedy"
    return Plan(ROWS.cuda(), n_rows=N_ROWS, method=method, strict=False)


def reals(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def layer(x, index):
    messages = 2 * gather(x, index)
    return torch.stack([scatter(messages, index, 0, N_ROWS, reduce) for reduce in REDUCTIONS])


def step(x, index):
    return with_gradient(lambda v: layer(v, index), x)


def assert_same_bits(found, expected):
    assert_close(found, expected, rtol=0, atol=0, check_device=False)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16, torch.float64])
def test_results_have_the_bits_of_the_cpu(index, dtype):
    on_cpu = index if isinstance(index, Plan) else ROWS
    for width in 1, 3, 64:
        src = reals(len(ROWS), width).to(dtype)
        for reduce in REDUCTIONS:
            found = scatter(src.cuda(), index, 0, N_ROWS, reduce)
            assert_same_bits(found, scatter(src, on_cpu, 0, N_ROWS, reduce))


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_gradients_are_pytorchs(index, reduce):
    x, rows = reals(2, N_ROWS, 3).double().cuda(), ROWS.cuda()
    found = with_gradient(lambda v: scatter(gather(v, index, 1), index, 1, N_ROWS, reduce), x)
    wanted = with_gradient(
        lambda v: reference.scatter(reference.gather(v, rows, 1), rows, 1, N_ROWS, reduce), x
    )
    assert_close(found, wanted)


@pytest.mark.parametrize("dtype", reference.GATHERED_TYPES)
def test_gather_takes_any_type_and_view(dtype):
    reference.assert_views_are_gathered(gather, dtype, "cuda")


def test_a_checked_index_never_makes_the_host_wait():
    x, rows = reals(N_ROWS, 8).cuda(), ROWS.clamp(min=0).cuda()

    def checked(v):
        return colorsched.torch.scatter(colorsched.torch.gather(v, rows), rows, 0, N_ROWS)

    expected = with_gradient(lambda v: scatter(gather(v, rows), rows, 0, N_ROWS), x)
    with_gradient(checked, x)  # fills the pool
    torch.cuda._sleep(500_000_000)
    found = with_gradient(checked, x)
    assert not torch.cuda.current_stream().query(), "the host was blocked"
    assert_same_bits(found, expected)


def test_a_broadcast_gradient_is_summed(index):
    x = reals(N_ROWS, 64).cuda().requires_grad_()
    gather(x, index).sum().backward()
    counts = ROWS[ROWS >= 0].bincount(minlength=N_ROWS).float()
    assert_same_bits(x.grad, counts[:, None].expand(-1, 64))


def test_a_step_joins_the_current_stream_without_waiting(index):
    ready = reals(N_ROWS, 8).cuda()
    expected, late = step(ready, index), torch.zeros_like(ready)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        step(late, index)  # fills the stream's pool
        torch.cuda._sleep(500_000_000)
        found = step(late.copy_(ready), index)
        assert not stream.query(), "the host was blocked"
        assert_same_bits(found, expected)


def test_a_graph_replays_a_step_on_new_values(index):
    x = reals(N_ROWS, 8).cuda()
    step(x, index)
    doomed = Plan(ROWS, method="greedy", strict=False)
    scatter(reals(len(ROWS)).cuda(), doomed)
    gc.collect()  # other tests' plans may hold memory that is not PyTorch's
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        found = step(x, index)
        del doomed  # freeing it must not end the capture
    for seed in 1, 2:
        x.copy_(reals(N_ROWS, 8, seed=seed))
        if isinstance(index, torch.Tensor):
            index.copy_(ROWS.roll(seed) // seed)
        graph.replay()
        assert_same_bits(found, step(x, index))


def test_a_plans_memory_is_pytorchs_and_goes_with_it():
    src, plan = reals(len(ROWS)).cuda(), Plan(ROWS, method="greedy", strict=False)
    gc.collect()
    before = torch.cuda.memory_allocated()
    scatter(src, plan)
    assert torch.cuda.memory_allocated() > before
    del plan
    gc.collect()
    assert torch.cuda.memory_allocated() == before


def test_autocast_keeps_the_type_of_the_values(index):
    weights = reals(4, 4).cuda().requires_grad_()
    with torch.autocast("cuda", torch.bfloat16):
        out = scatter(torch.ones(len(ROWS), 4, device="cuda") @ weights, index, 0, N_ROWS)
    assert out.dtype == torch.bfloat16
    out.sum().backward()
    assert_close(weights.grad, torch.full_like(weights, int((ROWS >= 0).sum())), rtol=0.02, atol=0)


def test_an_index_on_another_device_is_refused():
    with pytest.raises(ValueError, match="but `index` is on cpu"):
        scatter(reals(len(ROWS)).cuda(), ROWS, 0, N_ROWS)


def test_opcheck():
    src, rows = reals(50, 3).cuda().requires_grad_(), ROWS[:50].cuda() % 9 - 1
    torch.library.opcheck(torch.ops.colorsched.scatter.default, (src, rows, True, 0, 0, 9, "max"))
    torch.library.opcheck(torch.ops.colorsched.gather.default, (src, rows, True, 0, 0, 50))


def test_inductor_replays_both_kinds_of_index_in_its_graphs():
    rows, plan = ROWS.cuda(), Plan(ROWS, n_rows=N_ROWS, method="greedy", strict=False)

    def model(x):
        return scatter(gather(scatter(gather(x, rows), rows, 0, N_ROWS), plan), plan)

    compiled = torch.compile(model, fullgraph=True, mode="reduce-overhead")
    for seed in range(3):  # it warms up, captures and replays
        x = reals(N_ROWS, 8, seed=seed).cuda()
        torch.compiler.cudagraph_mark_step_begin()
        found = [each.clone() for each in with_gradient(compiled, x)]
        assert_same_bits(found, with_gradient(model, x))
