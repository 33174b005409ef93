"""colorsched.torch on the CPU. test_torch_gpu.py has what needs a GPU."""

import gc
import runpy
import subprocess
import sys

import pytest

torch = pytest.importorskip("torch")

import torch_reference as reference
from torch.testing import assert_close
from torch_padded import gather, scatter
from torch_reference import REDUCTIONS, with_gradient

import colorsched.torch
from colorsched import InputError, Plan

INDEX = torch.tensor([3, 0, -1, 3, 1, 0, 3, -1])
N_ROWS = 5


def plan_of(rows, n_rows=None):
    return Plan(rows, n_rows=n_rows, strict=False)


@pytest.fixture(params=["tensor", "plan"])
def index(request):
    return INDEX if request.param == "tensor" else plan_of(INDEX, N_ROWS)


def reals(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(0))


def test_importing_colorsched_leaves_torch_alone():
    check = "import sys, colorsched; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize(("shape", "dim"), [((8,), 0), ((8, 3), 0), ((2, 8, 3), -2), ((2, 8), 1)])
def test_scatter_and_its_gradient_are_pytorchs(index, reduce, shape, dim):
    for src in reals(*shape), reals(*shape).round() + 0.5:  # the second has ties
        found = with_gradient(lambda v: scatter(v, index, dim, N_ROWS, reduce), src)
        assert found[0].is_contiguous()
        wanted = with_gradient(lambda v: reference.scatter(v, INDEX, dim, N_ROWS, reduce), src)
        assert_close(found, wanted)


@pytest.mark.parametrize("n_rows", [5, 20])
@pytest.mark.parametrize("rows", [INDEX, INDEX.int(), INDEX.clamp(min=0), INDEX[::2]])
def test_gather_and_its_gradient_are_pytorchs(rows, n_rows):
    for index in rows, plan_of(rows, n_rows):
        for x, dim in (reals(n_rows), 0), (reals(2, n_rows, 3), 1):
            found = with_gradient(lambda v: gather(v, index, dim), x)
            assert_close(found, with_gradient(lambda v: reference.gather(v, rows, dim), x))


@pytest.mark.parametrize("dtype", reference.GATHERED_TYPES)
def test_gather_takes_any_type_and_view(dtype):
    reference.assert_views_are_gathered(gather, dtype, "cpu")


def test_a_skipped_entry_has_no_gradient_even_beside_infinities(index):
    src = torch.ones(8, requires_grad=True)
    scatter(src, index, dim_size=N_ROWS).backward(torch.full((N_ROWS,), torch.inf))
    assert src.grad.tolist() == [0 if row < 0 else torch.inf for row in INDEX]


def test_ties_at_zero_share_the_whole_gradient():
    src = torch.zeros(2, requires_grad=True)
    scatter(src, torch.tensor([0, 0]), reduce="max").sum().backward()
    assert src.grad.tolist() == [0.5, 0.5]


def test_a_plan_keeps_the_shape_of_its_cells():
    cells = INDEX.reshape(4, 2)
    plan, x = Plan(cells, n_rows=N_ROWS), reals(N_ROWS, 3)
    corners = gather(x, plan)
    assert_close(corners, reference.gather(x, INDEX).reshape(4, 2, 3))
    assert_close(scatter(corners, plan), scatter(corners.flatten(0, 1), INDEX, 0, N_ROWS))


@pytest.mark.parametrize("method", ["grow", "greedy", "quick"])
def test_a_large_plan_runs_on_pytorchs_memory(method):
    cells = torch.arange(60_000)[:, None] // 3 + torch.arange(4)
    src = (9 * reals(cells.numel(), 2)).round()
    plan = Plan(cells, method=method)
    assert_close(scatter(src, plan), reference.scatter(src, cells.flatten(), 0, plan.n_rows))


def test_dim_size_follows_from_the_index():
    assert scatter(torch.ones(8), INDEX).tolist() == [2, 1, 0, 3]
    assert scatter(torch.ones(1), torch.tensor([-1])).shape == (0,)
    empty = torch.ones(0, 2, requires_grad=True)
    assert scatter(empty, INDEX[:0]).shape == (0, 2)
    for reduce in REDUCTIONS:
        out, grad = with_gradient(lambda v: scatter(v, INDEX[:0], 0, 2, reduce), empty)
        assert (out.tolist(), grad.shape) == ([[0, 0], [0, 0]], (0, 2))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_types_of_16_bits_are_rounded_once(dtype, reduce):
    rows, src = torch.arange(3000) % 2, reals(3000, 2).mul(4).round().add(0.5).to(dtype)
    wanted = with_gradient(lambda v: reference.scatter(v, rows, 0, 2, reduce), src.double())
    for index in rows, Plan(rows):
        found = with_gradient(lambda v: scatter(v, index, reduce=reduce), src)
        assert_close(found, [each.to(dtype) for each in wanted], rtol=0, atol=0)


def test_sums_do_not_change_with_a_graphs_place_in_a_batch():
    rows, src = torch.arange(900) % 7, reals(900, 4, dtype=torch.float32) ** 9
    others = torch.arange(70_000) % 11
    batch = scatter(torch.cat([torch.full((70_000, 4), 1e9), src]), torch.cat([others, rows + 11]))
    assert torch.equal(batch[11:], scatter(src, rows))


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_first_and_second_derivatives(index, reduce):
    def both(src):
        return gather(scatter(src, index, 0, N_ROWS, reduce) ** 2, index)

    for dtype in [torch.float64] + [torch.complex128] * (reduce in ("sum", "mean")):
        src = reals(8, 2, dtype=dtype).requires_grad_()
        assert torch.autograd.gradcheck(both, src)
        assert torch.autograd.gradgradcheck(both, src)


def test_lazy_conjugates_are_resolved(index):
    src = reals(8, dtype=torch.complex128)
    assert_close(scatter(src.conj(), index), scatter(src, index).conj())
    assert_close(scatter(src.conj().imag, index), -scatter(src, index).imag)


@pytest.mark.parametrize("reduce", ["sum", "mean", "max", "gather"])
def test_opcheck(index, reduce):
    named = (index, True, 0) if index is INDEX else (None, False, index._key)
    if reduce == "gather":
        operator, given = torch.ops.colorsched.gather, (reals(2, N_ROWS, 3), *named, 1, 8)
    else:
        operator, given = torch.ops.colorsched.scatter, (reals(2, 8, 3), *named, 1, N_ROWS, reduce)
    given[0].requires_grad_()
    torch.library.opcheck(operator.default, given)


def layer(x, index):
    messages = gather(x, index).sin()
    return sum(scatter(messages, index, 0, x.shape[0], reduce) for reduce in REDUCTIONS)


def test_one_compiled_graph_serves_new_indices_and_plans():
    torch.compiler.reset()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    for n in range(5, 17):  # more than PyTorch would compile again for
        rows, x = torch.arange(4 * n) % n - 1, reals(n, 3)
        for index in rows, plan_of(rows, n):
            found = with_gradient(lambda v: compiled(v, index), x)
            assert_close(found, with_gradient(lambda v: layer(v, rows), x))


def test_inductor_compiles_both_kinds_of_index():
    plan, x = Plan(INDEX.reshape(4, 2), n_rows=N_ROWS), reals(N_ROWS, 3)

    def model(x):
        return scatter(gather(scatter(gather(x, INDEX), INDEX, 0, N_ROWS), plan), plan)

    assert_close(with_gradient(torch.compile(model, fullgraph=True), x), with_gradient(model, x))


def test_a_compiled_scatter_finds_its_own_size():
    compiled = torch.compile(lambda v, i: scatter(v, i), fullgraph=True, backend="aot_eager")
    assert compiled(torch.ones(8), INDEX).tolist() == [2, 1, 0, 3]
    assert compiled(torch.ones(8), INDEX.clamp(max=1)).tolist() == [2, 4]


def test_autocast_keeps_the_type_of_the_values(index):
    weights = reals(3, 3, dtype=torch.float32).requires_grad_()
    with torch.autocast("cpu"):
        src = torch.ones(8, 3) @ weights
        out = scatter(src, index, 0, N_ROWS)
    assert_close(out, reference.scatter(src.float(), INDEX, 0, N_ROWS).bfloat16())
    out.sum().backward()
    assert weights.grad.unique().tolist() == [6]


def test_the_backward_pass_keeps_its_plan():
    src = torch.ones(8, requires_grad=True)
    out = scatter(src, plan_of(INDEX))
    gc.collect()
    out.sum().backward()
    assert torch.equal(src.grad, (INDEX >= 0).float())


def test_a_plan_first_used_for_inference_can_train(index):
    with torch.inference_mode():
        expected = layer(reals(N_ROWS), index)
    assert_close(with_gradient(lambda v: layer(v, index), reals(N_ROWS))[0], expected)


@pytest.mark.filterwarnings("ignore")
def test_vmap_and_tracing_work(index):
    x = reals(2, N_ROWS)
    expected = torch.stack([layer(member, index) for member in x])
    assert_close(torch.vmap(lambda v: layer(v, index))(x), expected)
    if hasattr(torch.jit, "trace"):
        assert_close(torch.jit.trace(lambda v: layer(v, index), x[0])(x[1]), expected[1])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("size", [lambda x: x.size(0), lambda x: x.shape[0] + 2, lambda x: None])
def test_a_trace_follows_the_sizes_of_its_input(size):
    def chain(n):
        return reals(n, 2).requires_grad_(), torch.arange(n - 1), torch.arange(1, n)

    def passed_on(x, senders, receivers):
        return scatter(gather(x, senders), receivers, 0, size(x))

    traced = torch.jit.trace(passed_on, chain(4))
    for given in chain(2), chain(6):
        found, expected = traced(*given), passed_on(*given)
        assert_close(found, expected)
        assert_close(*(torch.autograd.grad(y.square().sum(), given[0]) for y in (found, expected)))


@pytest.mark.parametrize("reduce", ["min", "max"])
def test_a_nan_reaches_the_gradient_of_an_extreme(reduce):
    def gradient(function):
        x = torch.tensor([float("nan"), 1, 2, 3], requires_grad=True)
        return torch.autograd.grad(function(x, torch.tensor([0, 0, 1, 1]), 0, 2, reduce).sum(), x)

    assert_close(gradient(scatter), gradient(reference.scatter), equal_nan=True)


def test_a_plan_runs_after_the_main_thread_has_returned():
    program = """
import threading, torch, colorsched, colorsched.torch
def work():
    threading.main_thread().join()
    print(colorsched.torch.scatter(torch.ones(3), colorsched.Plan([0, 1, 1])).tolist())
threading.Thread(target=work).start()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "[1.0, 2.0]\n", result.stderr


def test_an_old_pytorch_is_refused(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.9.1+cpu")
    with pytest.raises(ImportError, match=r"2\.11 or later, not 2\.9\.1"):
        runpy.run_path(colorsched.torch._version.__file__)


@pytest.mark.filterwarnings("ignore")
def test_other_derivatives_raise(index):
    forward = torch.autograd.forward_ad
    for call, x in (lambda v: scatter(v, index), reals(8)), (lambda v: gather(v, index), reals(5)):
        with forward.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
            call(forward.make_dual(x, x))
        with pytest.raises(NotImplementedError, match="forward-mode"):
            torch.func.jacfwd(call)(x)
        with pytest.raises(RuntimeError, match="functorch"):
            torch.func.jacrev(call)(x)


ONES = torch.ones(8)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("mode", ["eager", "compiled", "vmap"])
@pytest.mark.parametrize("name", ["scatter", "gather"])
def test_a_tensor_has_padding_only_if_asked(name, mode):
    def call(index, **options):
        sizes = (0, 8) if name == "scatter" else ()

        def tested(v):
            return getattr(colorsched.torch, name)(v, index, *sizes, **options)

        if mode == "compiled":
            torch.compiler.reset()
            return torch.compile(tested, fullgraph=True, backend="aot_eager")(ONES)
        return torch.vmap(tested)(ONES[None]) if mode == "vmap" else tested(ONES)

    assert call(INDEX.clamp(min=0)).sum() == 8
    assert call(INDEX, padding=True).sum() == 6
    with pytest.raises(IndexError, match=r"holds -1 at position 2, .* pass padding=True"):
        call(INDEX)
    for bad in -2, 8:
        with pytest.raises(IndexError, match=f"holds {bad} at position 2, but there are 8 rows"):
            call(INDEX.where(INDEX >= 0, bad), padding=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: scatter(ONES.numpy(), INDEX), TypeError, "`src` is a numpy"),
        (lambda: scatter(ONES, INDEX.tolist()), TypeError, "`index` is a list"),
        (lambda: scatter(ONES, INDEX.float()), TypeError, "`index` holds"),
        (lambda: scatter(ONES.bool(), INDEX), TypeError, "holds bool"),
        (lambda: scatter(ONES, INDEX.reshape(4, 2)), ValueError, "must be flat"),
        (lambda: scatter(ONES[1:], INDEX), ValueError, "8 entries of `index`"),
        (lambda: scatter(ONES[1:], plan_of(INDEX)), ValueError, "8 entries of the plan"),
        (lambda: scatter(ONES, INDEX, 1), ValueError, "`dim` is 1"),
        (lambda: scatter(ONES, INDEX, 0, -1), ValueError, "`dim_size` is -1"),
        (lambda: scatter(ONES, INDEX, 0, 3), InputError, "3"),
        (lambda: scatter(ONES, INDEX, 0, 0), InputError, "3"),
        (lambda: scatter(ONES, plan_of(INDEX), 0, 9), ValueError, "plan has 4 rows"),
        (lambda: scatter(ONES, INDEX, reduce="mul"), ValueError, "`reduce` is 'mul'"),
        (lambda: colorsched.torch.gather(ONES, Plan([7]), padding=True), ValueError, "`padding`"),
        (lambda: gather(ONES[:3], INDEX), IndexError, "`index` holds 3"),
        (
            lambda: torch.ops.colorsched.gather(ONES, INDEX, True, 0, -1, 8),
            ValueError,
            "`dim` is -1",
        ),
        (lambda: gather(ONES, plan_of(INDEX)), ValueError, "4 rows of the plan"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
