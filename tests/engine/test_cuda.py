import importlib.util
import json
import sys

import pytest

import arena
from arena.errors import MissingExtraError
from tests.engine.cuda_checks import trace
from tests.jit.test_kernel import python

needs_extra = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs the cuda extra")


def check(*words, **environment):
    """Run cuda_checks in a process of its own, since Numba reads its settings once."""
    return json.loads(
        python("-W", "ignore::RuntimeWarning", "-m", "tests.engine.cuda_checks", *words, **environment)
    )


@needs_extra
def test_the_simulator_equals_the_cpu_bit_for_bit():
    simulated = check("simulator", "3", "20", "2", NUMBA_ENABLE_CUDASIM="1", NUMBA_DISABLE_JIT="1")["trace"]
    # That compared two uncompiled runs. Uncompiled, NumPy rounds some of an observation's products to
    # float32 early, but all else must equal the compiled CPU's too.
    for line, compiled in zip(simulated, trace("cpu", 3, 20), strict=True):
        assert line == compiled or "observations" in line


@needs_extra
@pytest.mark.slow
def test_the_entries_compile_for_a_gpu_without_fusing_and_their_code_equals_the_cpu():
    if python("-c", "from numba.cuda.cudadrv import nvvm; print(nvvm.is_available())").strip() != "True":
        pytest.skip("needs NVVM, which the cuda extra installs")
    result = check("driver", "300", "400", "128")
    assert "won" in result["trace"]
    compiled = result["compiled"]
    print(*(f"{name}: {facts}" for name, facts in compiled.items()), sep="\n")
    for name in ("play_battles", "step_battles", "observe_battles"):
        assert compiled[name]["cubin_bytes"] and compiled[name]["exact_products"]
        assert compiled[name]["inexact"] == 0


@needs_extra
@pytest.mark.slow
def test_a_real_gpu_equals_the_cpu_bit_for_bit():
    if python("-c", "from numba import cuda; print(cuda.is_available())").strip() != "True":
        pytest.skip("needs an NVIDIA GPU")
    check("gpu", "3000", "400", "2048")


@needs_extra
def test_with_no_gpu_the_error_says_so():
    script = """
import arena, pytest
for start in (arena.playouts, arena.Batch):
    with pytest.raises(arena.ArenaError) as raised:
        start(1, device="cuda")
    print(raised.value)
"""
    assert python("-c", script, CUDA_VISIBLE_DEVICES="").count("found no NVIDIA GPU") == 2


@pytest.mark.parametrize("start", [arena.playouts, arena.Batch])
def test_without_numba_cuda_the_error_names_the_extra(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(MissingExtraError, match=r"\[cuda\]"):
        start(1, device="cuda")


@pytest.mark.parametrize("start", [arena.playouts, arena.Batch])
@pytest.mark.parametrize("device", ["gpu", "cuda:1", None])
def test_an_unknown_device_is_refused(start, device):
    with pytest.raises(arena.DataError, match='"cpu" or "cuda"'):
        start(1, device=device)


def test_a_subclass_of_batch_does_not_lose_its_methods_to_the_gpu():
    with pytest.raises(arena.DataError, match="only on the CPU"):
        type("Mine", (arena.Batch,), {})(1, device="cuda")
