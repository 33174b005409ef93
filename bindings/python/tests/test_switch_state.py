"""Turning the switch on and off: nesting, threads, and the settings that it makes."""

import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("torch")

import torch
from switch_sums import SUMS, hard_sums

from colorsched.torch import disable, enable


def is_on():
    index, values, exact = hard_sums("cpu", 3)
    return torch.equal(SUMS["index_add"](index, values), exact)


def test_it_is_undone_and_nests():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with enable():
            with enable():
                assert is_on()
            assert is_on()
            assert not torch.autograd.is_multithreading_enabled()
            assert not torch.are_deterministic_algorithms_enabled()
    assert not is_on()
    enable()
    enable()
    seen = []
    thread = threading.Thread(target=lambda: seen.append(is_on()))
    thread.start()
    thread.join()
    disable()
    disable()
    assert seen == [True]
    assert not is_on()
    assert torch.autograd.is_multithreading_enabled()
    assert torch._inductor.config.post_grad_custom_post_pass is None
    assert not torch._inductor.config.deterministic


def test_it_stays_on_until_the_last_thread_leaves():
    with ThreadPoolExecutor(1) as other:
        theirs = other.submit(enable).result()
        with enable():
            other.submit(theirs.__exit__).result()
            assert is_on()
        assert not is_on()
        assert not torch._inductor.config.deterministic


def test_a_thread_gets_its_settings_back_after_another_turned_it_off():
    enable()
    with ThreadPoolExecutor(1) as other:
        other.submit(disable).result()
    assert not is_on()
    disable()
    assert not torch._inductor.config.deterministic
    assert torch.autograd.is_multithreading_enabled()


def test_a_fork_during_another_threads_fallback_can_make_its_own():
    program = """
import os, signal, threading, torch, colorsched.torch
torch.set_num_threads(1)
colorsched.torch.enable()
def product(n):
    index = torch.zeros(n, dtype=torch.long)
    return torch.ones(1).scatter_reduce(0, index, torch.ones(n), "prod")
def keep_busy():
    while not forked.is_set():
        product(1 << 22)
forked = threading.Event()
threading.Thread(target=keep_busy).start()
while not torch.are_deterministic_algorithms_enabled():
    pass
if not os.fork():
    signal.alarm(20)
    os._exit(product(3).item() != 1 or torch.are_deterministic_algorithms_enabled())
forked.set()
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=True, timeout=120)


def test_inference_mode_leaves_no_setting_behind():
    with torch.inference_mode():
        enable()
    disable()
    assert torch.autograd.is_multithreading_enabled()


def test_another_call_makes_the_settings_anew():
    config, seen = torch._inductor.config, []
    with config.patch(post_grad_custom_post_pass=None):
        with enable():
            config.post_grad_custom_post_pass = seen.append
            torch.autograd.set_multithreading_enabled(True)
            enable()
            assert not torch.autograd.is_multithreading_enabled()
            graph = torch.fx.Graph()
            node = graph.call_function(torch.ops.aten.scatter_add.default)
            node.meta["val"] = torch.ones(1)
            config.post_grad_custom_post_pass(graph)
            assert seen == [graph]
            assert node.meta["should_fallback"]
        assert config.post_grad_custom_post_pass == seen.append
        assert not is_on()
