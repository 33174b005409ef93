"""colorsched.torch.enable(), against PyTorch's own operators."""

import math
import random
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from switch_sums import SUMS, hard_sums, wide, zeros
from torch.testing import assert_close

from colorsched.torch import _rows, disable, enable, fallbacks

TYPES = [torch.float64, torch.float32, torch.float16, torch.bfloat16, torch.complex64]
REDUCTIONS = ["sum", "mean", "amin", "amax", "prod"]

pytestmark = pytest.mark.filterwarnings("ignore:.*(beta|deprecated)")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("torch_cuda")
    torch.manual_seed(0)
    fallbacks(clear=True)
    yield request.param
    disable()


def outcome(call):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            result = call()
        except (RuntimeError, IndexError, TypeError, ValueError) as error:
            return type(error), str(error).splitlines()[0]
    return result, [str(each.message) for each in warned if "resized" in str(each.message)]


def assert_unchanged(call, **tolerances):
    expected, expected_words = outcome(call)
    with enable():
        found, words = outcome(call)
    assert words == expected_words
    if isinstance(expected, type):
        assert found is expected
    else:
        assert_close(found, expected, equal_nan=True, check_stride=True, **tolerances)
    return expected


class Draw:
    """Small whole values, whose sums are exact in any order, in all kinds of layouts."""

    def __init__(self, seed, device):
        self.random, self.device = random.Random(seed), device
        self.dtype = self.random.choice(TYPES)
        self.shape = [self.random.randint(1, 5) for _ in range(self.random.randint(1, 4))]
        self.dim = self.random.randrange(-len(self.shape), len(self.shape))
        torch.manual_seed(seed)

    def laid_out(self, low, end, shape, dtype, may_expand=True):
        order = self.random.sample(range(len(shape)), len(shape))
        order = self.random.choice([order, sorted(order)])
        steps = [self.random.choice([1, 1, 1, 2, 0 if may_expand else 1]) for _ in shape]
        whole = torch.randint(low, end, [shape[d] * steps[d] or 1 for d in order])
        whole = whole.to(self.device, dtype).permute([order.index(d) for d in range(len(shape))])
        return whole[tuple(slice(None, None, step or 1) for step in steps)].expand(shape)

    def values(self, shape, may_expand=True):
        return self.laid_out(-2, 3, shape, self.dtype, may_expand)

    def index(self, low, end, shape):
        return self.laid_out(low, end, shape, self.random.choice([torch.int64, torch.int32]))

    def resized(self, shape, length):
        shape = list(shape)
        shape[self.dim] = length
        return shape

    def assert_unchanged(self, name, *arguments, **options):
        given = self.values(self.shape, may_expand=False)
        variant = self.random.choice(["in place", "new", "out", "empty out", "resized out"])

        def call():
            if variant == "in place":
                copy = given.new_empty_strided(given.shape, given.stride()).copy_(given)
                return getattr(copy, f"{name}_")(*arguments, **options)
            if variant == "new" or name in ("index_put", "put"):
                return getattr(torch, name)(given, *arguments, **options)
            out = given.new_empty({"out": self.shape, "empty out": 0, "resized out": 7}[variant])
            assert getattr(torch, name)(given, *arguments, **options, out=out) is out
            return out

        return assert_unchanged(call)


def index_add(draw):
    n = draw.random.randint(1, 6)
    index, source = (
        draw.index(0, draw.shape[draw.dim], [n]),
        draw.values(draw.resized(draw.shape, n)),
    )
    if draw.dtype.is_complex or draw.random.random() < 0.5:
        alpha = draw.random.choice([1, 1, -2, 0.5])
        return draw.assert_unchanged("index_add", draw.dim, index, source, alpha=alpha)
    # PyTorch's own product fails for 16 bits on the CPU.
    reductions = REDUCTIONS[1 : -1 if draw.dtype.itemsize == 2 else None]
    reduce, include_self = draw.random.choice(reductions), draw.random.random() < 0.5
    return draw.assert_unchanged(
        "index_reduce", draw.dim, index, source, reduce, include_self=include_self
    )


def scatter_add(draw):
    shape = [draw.random.choice([n, n, draw.random.randint(1, n)]) for n in draw.shape]
    shape = draw.resized(shape, draw.random.randint(1, 6))
    index = draw.index(0, draw.shape[draw.dim], shape)
    if draw.random.random() < 0.4:
        flat = draw.resized([1] * len(shape), shape[draw.dim])
        index = draw.index(0, draw.shape[draw.dim], flat).expand(shape)
    src = draw.values([n + (draw.random.random() < 0.2) for n in shape])
    if draw.dtype.is_complex or draw.random.random() < 0.5:
        return draw.assert_unchanged("scatter_add", draw.dim, index.long(), src)
    reduce, include_self = draw.random.choice(REDUCTIONS), draw.random.random() < 0.5
    return draw.assert_unchanged(
        "scatter_reduce", draw.dim, index.long(), src, reduce, include_self=include_self
    )


def index_put(draw):
    entries = draw.random.choice([[], [4], [2, 3]])
    listed = [
        draw.index(-n, n, [draw.random.choice([each, 1]) for each in entries])
        if d == 0 or draw.random.random() < 0.5
        else None
        for d, n in enumerate(draw.shape)
    ]
    if len(listed) > 1 and listed[-1] is not None and draw.random.random() < 0.5:
        listed[0] = None
    elif draw.random.random() < 0.2:
        listed[0] = torch.arange(draw.shape[0], device=draw.device) == 0
    given = draw.values(draw.shape, may_expand=False)
    shape = torch.ops.aten.index(given, listed).shape
    values = draw.values(shape[draw.random.choice([0, 0, 1, 9]) :])
    return assert_unchanged(lambda: torch.ops.aten.index_put(given, listed, values, True))


def put(draw):
    n = math.prod(draw.shape)
    return draw.assert_unchanged("put", draw.index(-n, n, [2, 3]).long(), draw.values([6]), True)


@pytest.mark.parametrize("family", [index_add, scatter_add, index_put, put])
def test_random_calls_give_what_pytorch_gives(family, device):
    for seed in range(120):
        assert isinstance(family(Draw(seed, device)), torch.Tensor), seed
    assert {each.reason for each in fallbacks()} <= {"a product"}


@pytest.mark.parametrize("width", [1, 3, 16])
@pytest.mark.parametrize("name", SUMS)
def test_sums_are_ours(name, width, device):
    index, values, exact = hard_sums(device, width)
    with enable():
        assert torch.equal(SUMS[name](index, values), exact)
    assert not fallbacks()


def test_mistakes_have_pytorchs_errors(device):
    x, i = torch.ones(4, 2, device=device), torch.tensor([0, 1, 1], device=device)
    v, w = torch.ones(3, 2, device=device), wide(i, x)
    calls = [
        lambda: x.index_add(2, i, v),
        lambda: x.index_add(0, i, v[:2]),
        lambda: x.index_add(0, i, v[:, :1]),
        lambda: x.index_add(0, i[None], v),
        lambda: x.index_add(0, i.short(), v),
        lambda: x.index_add(0, i, v.double()),
        lambda: x.index_add(0, i, v, alpha=1j),
        lambda: x.index_add_(0, i, x[:3]),
        lambda: x[:1].expand(4, 2).index_add_(0, i, v),
        lambda: torch.index_add(x, 0, i, v, out=x.double()),
        lambda: torch.index_add(x, 0, i[:1].expand(4), x, out=x),
        lambda: x.index_reduce(0, i, v, "sum"),
        lambda: x.scatter_add(0, i, v),
        lambda: x.scatter_add(0, w, v[:2]),
        lambda: x[:, :1].scatter_add(0, w, v),
        lambda: x.scatter_reduce(0, w, v, "median"),
        lambda: x.index_put((i, i[:2]), v[0], accumulate=True),
        lambda: x.index_put((i,), x, accumulate=True),
        lambda: x.index_put((i, i, i), v[0, 0], accumulate=True),
        lambda: x.index_put((i > 0,), v[0], accumulate=True),
        lambda: x[0].index_put((torch.tensor(False), i), v[0, 0], accumulate=True),
        lambda: x.put(i, v, accumulate=True),
    ]
    if device == "cpu":
        calls += [
            call
            for bad in (i - 5, i + 3)
            for call in (
                lambda bad=bad: x.index_add(0, bad, v),
                lambda bad=bad: x.scatter_add(0, wide(bad, x), v),
                lambda bad=bad: x.index_put((bad,), v, accumulate=True),
            )
        ]
        calls += [lambda: x.index_add(0, i - 1, v), lambda: x.scatter_add(1, w + 1, v)]
        calls += [lambda: x.cfloat().index_add(0, i, v.cfloat(), alpha=1e39)]
    for number, call in enumerate(calls):
        assert isinstance(assert_unchanged(call), type), number


@pytest.mark.parametrize("width", [15, 16, 32])
def test_an_expanded_int32_index_fares_as_without_the_switch(width, device):
    x, v = torch.ones(4, 1, width, device=device), torch.ones(5, 1, width, device=device)
    i = torch.tensor([0, 1, 1], dtype=torch.int32, device=device).view(3, 1, 1).expand(3, 1, width)
    for call in (
        lambda: x.scatter_add(0, i, v[:3]),
        lambda: x.scatter_add(-3, i, v),
        lambda: x.scatter_reduce(0, i, v[:3], "amax"),
        lambda: x.scatter_add(0, i.contiguous(), v),
        lambda: x.scatter(0, i, v, reduce="add"),
        lambda: x.cfloat().scatter_add(0, i, v.cfloat()),
        lambda: x.mT.scatter_add(0, i.mT, v.mT),
    ):
        assert_unchanged(call)
    assert not fallbacks()


def test_a_repeated_call_is_checked_anew(device):
    index, values = torch.tensor([0, 1, 1], device=device), torch.rand(6, 2, device=device)

    def calls():
        whole = values.clone()
        sums = [whole[:3].index_add_(0, index, values[3:]).clone() for _ in range(2)]
        for given in index, index.flip(0), index.repeat_interleave(2)[::2]:
            for alpha in 1, 2, 2:
                sums.append(whole[:3].index_add_(0, given, values[3:], alpha=alpha).clone())
        for reduce in "amax", "amin", "mean":
            for include_self in True, False:
                options = {"reduce": reduce, "include_self": include_self}
                sums.append(whole[:3].index_reduce(0, index, values[3:], **options))
        return sums

    assert_unchanged(lambda: calls() + calls())
    mistakes = [lambda: values[:3].index_add_(0, index, values[1:4])]
    if device == "cpu":
        mistakes.append(lambda: values[:3].clone().index_add_(0, index + 2, values[3:]))
    for mistake in mistakes:
        assert isinstance(assert_unchanged(lambda: (calls(), mistake())), type)


def test_threads_may_make_the_same_call_at_once(device):
    cases = [hard_sums(device, 8, 20_000) for _ in range(4)]

    def is_right(case):
        return all(torch.equal(SUMS["scatter_add"](*case[:2]), case[2]) for _ in range(50))

    with enable(), ThreadPoolExecutor(len(cases)) as threads:
        assert all(threads.map(is_right, cases))


@pytest.mark.parametrize(
    "call",
    [
        "x.index_add(0, i - 1, v)",
        "x.scatter_add(1, (i + 1)[:, None], v)",
        "x.index_put((i - 5,), v, accumulate=True)",
        "x.index_put((i, i + 1), v[:, 0], accumulate=True)",
    ],
)
def test_a_bad_index_stops_a_gpu(call, torch_cuda):
    program = f"""
import torch, colorsched.torch
colorsched.torch.enable()
x, v, i = torch.ones(4, 2).cuda(), torch.ones(3, 2).cuda(), torch.tensor([0, 1, 1]).cuda()
print({call})
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode
    assert "device-side assert" in result.stderr


def test_special_values_and_shapes(device):
    values = torch.tensor([1, math.nan, math.inf, -math.inf, math.inf, 2], device=device)
    index, start = torch.tensor([0, 0, 1, 1, 2, 3], device=device), values[[0, 5, 5, 1, 1]]
    for reduce in REDUCTIONS:
        for include_self in True, False:
            assert_unchanged(
                lambda: start.scatter_reduce(0, index, values, reduce, include_self=include_self)
            )
    assert_unchanged(lambda: start.index_add(0, index[:0], values[:0]))
    assert_unchanged(lambda: start.index_add(0, index[3], values[:1]))
    assert_unchanged(lambda: start[0].index_add(0, index[0], values[0]))
    assert_unchanged(lambda: start[0].scatter_add(0, index[:2], values[[0, 5]]))
    assert_unchanged(lambda: start.scatter(0, index, values, reduce="add"))
    assert_unchanged(lambda: start.scatter(0, index, values, reduce="multiply"))
    assert_unchanged(lambda: start.index_put((index.cpu(),), torch.tensor(2.0), accumulate=True))
    assert_unchanged(lambda: start.index_put((index[3:],), values[3:]))
    rotated = torch.randn(6, dtype=torch.complex64, device=device)
    assert_unchanged(lambda: rotated.conj().index_add(0, index, rotated.conj()))
    assert_unchanged(lambda: rotated.imag.index_add(0, index, rotated.conj().imag))


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_a_few_entries_in_a_large_array(reduce, device):
    start = torch.ones(64, 1 << 16, device=device)
    index, values = torch.randint(3, (64, 4), device=device), torch.rand(64, 4, device=device)
    assert_unchanged(lambda: start.scatter_reduce(1, index * 999, values, reduce))


def test_the_cpu_passes_over_no_untouched_rows(monkeypatch):
    index, values, exact = hard_sums("cpu", 3, 40)
    seen, scatter_rows = [], _rows.scatter_rows
    monkeypatch.setattr(
        _rows, "scatter_rows", lambda out, *rest: (seen.append(len(out)), scatter_rows(out, *rest))
    )
    with enable():
        out = torch.zeros(50_000, 3).index_add_(0, index * 999, values)
    assert torch.equal(out[:4000:999], exact)
    assert seen == [len(index)]


def test_tensors_may_share_a_numpy_array():
    def add_to_neighbor():
        left, right = map(torch.from_numpy, np.arange(8.0).reshape(4, 2).T)
        return left.index_add_(0, torch.tensor([0, 0, 1, 1]), right)

    def add_from_within():
        whole = np.arange(8.0)
        out, values = torch.from_numpy(whole[2:]), torch.from_numpy(whole[2:3])
        return out.index_add_(0, torch.tensor([4]), values)

    for call in add_to_neighbor, add_from_within:
        assert not isinstance(assert_unchanged(call), type)


@pytest.mark.parametrize("options", [{}, {"padding_idx": 1}, {"scale_grad_by_freq": True}])
def test_embeddings_keep_their_options(options, device):
    layer = torch.nn.Embedding(7, 9, **options).to(device)
    index = torch.randint(6, (5, 8), device=device).T
    assert_unchanged(lambda: torch.autograd.grad(layer(index).sin().sum(), layer.weight))
    assert not fallbacks()


def test_what_pytorch_keeps_is_listed(device):
    index = torch.tensor([0, 1, 1], device=device)
    with enable():
        for _ in range(2):
            assert index.index_add(0, index, index).tolist() == [0, 3, 1]
        halves = torch.ones(6, device=device)
        assert halves[:3].index_add_(0, index, halves[3:]).tolist() == [2, 3, 1]
        assert not torch.are_deterministic_algorithms_enabled()
    assert fallbacks(clear=True) == {
        ("index_add", device, "integers"): 2,
        ("index_add_", device, "the output shares memory with an input"): 1,
    }
    assert not fallbacks()


def layer(x: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    messages = (x[index[0]] * x.index_select(0, index[1])).sin()
    rows = index[1].unsqueeze(1).expand_as(messages)
    return torch.zeros_like(x).scatter_add(0, rows, messages).index_add(0, index[0], messages)


def test_transforms_work_as_before(device):
    x = torch.randn(6, 2, dtype=torch.float64, device=device)
    index, func = torch.randint(4, (2, 9), device=device), torch.func

    def loss(x):
        return layer(x, index).square().sum()

    def in_inference_mode():
        with torch.inference_mode():
            return layer(x, index)

    for call in (
        lambda: func.hessian(loss)(x),
        lambda: func.jvp(loss, (x,), (x,)),
        lambda: func.vmap(func.grad(loss))(torch.stack([x, 2 * x])),
        lambda: torch.jit.script(layer)(x, index),
        lambda: torch.jit.trace(layer, (x[:4], index[:, :5]))(x, index),
        in_inference_mode,
    ):
        assert not isinstance(assert_unchanged(call), type)
    with enable():
        assert torch.autograd.gradgradcheck(loss, x.requires_grad_())


def test_compiled_code_has_our_sums(device):
    index, values, exact = hard_sums(device, 8)

    def sums(x, index, values):
        gathered = (x[index] * values).sum()
        return gathered, SUMS["scatter_add"](index, values), SUMS["index_add"](index, values)

    def results():
        x = zeros(values).requires_grad_()
        gathered, *others = compiled(x, index, values)
        return [*others, *torch.autograd.grad(gathered, x)]

    compiled = torch.compile(sums, fullgraph=True)
    if device == "cuda":  # what was compiled before must not stay; on the CPU that takes too long
        assert not any(torch.equal(each, exact) for each in results())
    with enable():
        assert all(torch.equal(each, exact) for each in results())
        assert torch._inductor.config.deterministic


def test_dynamo_compiles_no_kernel_of_ours(device):
    index, values, exact = hard_sums(device, 8)
    graphs = []

    @torch.compiler.disable(recursive=False)
    def run_eagerly():
        cleared = values.clone()
        cleared[index] = 0
        return (
            values.new_zeros(5, 8).index_add_(0, index, values.index_select(0, in_order)),
            torch.ops.colorsched.scatter.default(values, index, False, 0, 0, 5, "sum"),
        )

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    in_order = torch.arange(len(index), device=device)
    with enable(), warnings.catch_warnings():
        warnings.filterwarnings("error", category=UserWarning)
        for found in torch.compile(lambda: run_eagerly(), backend=backend)():
            assert torch.equal(found, exact)
    assert not graphs


def test_a_kept_sort_follows_unseen_writes(torch_cuda):
    index, values, _ = hard_sums("cuda", 16, 1 << 18)

    def assert_right(found):
        assert torch.equal(found, zeros(values).long().index_add_(0, index, values.long()).float())

    with enable():
        for place in 0, 1000, -1:
            for stream in torch.cuda.current_stream(), torch.cuda.Stream():
                with torch.cuda.stream(stream):
                    for _ in range(2):
                        assert_right(SUMS["scatter_add"](index, values))
            index.data[place] = (index[place] + 1) % 5
            torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            replayed = SUMS["scatter_add"](index, values)
        index.copy_(index.flip(0))
        graph.replay()
        assert_right(replayed)
        for shift in range(20):
            moved = index.roll(shift)[shift:]
            assert SUMS["index_add"](moved, values[shift:] * 0 + 1)[:, 0].tolist() == [
                int((moved == row).sum()) for row in range(5)
            ]
        before = torch.cuda.memory_allocated()
    assert torch.cuda.memory_allocated() < before


def test_large_selections_are_the_same(torch_cuda):
    x, index = torch.randn(1000, 4, 8).cuda(), torch.randint(1000, (1 << 18,)).cuda()
    for given in x, x.bfloat16(), x[:, 1:], x.transpose(1, 2):
        assert_unchanged(lambda: given.index_select(0, index[::2]), rtol=0, atol=0)
