"""What must hold of device="cuda", whatever stands behind it: a GPU, Numba's simulator or cuda_driver.py.

python -m tests.engine.cuda_checks simulator|driver|gpu BATTLES STEPS THREADS
"""

import json
import sys
import zlib

import numpy as np
import pytest

import arena
from arena.engine.observation.action_ids import ACTION_IDS, FIRST_JUMP, FIRST_USE

# Uniform play hardly ever kills, so ids that aim at an enemy come first.
URGE = np.ones(ACTION_IDS, np.float32)
URGE[FIRST_USE:FIRST_JUMP].reshape(-1, 6)[:, 3:] = 2


def on_host(array):
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def content(array):
    """The bytes without the records' padding, which the simulator's copies leave to chance."""
    if array.dtype.names:
        return b"".join(content(array[name]) for name in array.dtype.names)
    return array.tobytes()


def trace(device, battles, steps):
    """Seeded playouts, and a checksum of every byte that a batch holds or returns at each step."""
    lines = [f"{arena.playouts(0, device=device)}"]
    for teams, turn_limit in ((None, 50), ("random", 50), (None, 3)):
        rules, rng = arena.load_rules(turn_limit=turn_limit), np.random.default_rng(0)
        lines.append(f"{arena.playouts(battles, 7, teams=teams, rules=rules, device=device)}")
        batch = arena.Batch(battles, 7, teams=teams, rules=rules, device=device)
        for step in range(steps):
            masks = on_host(batch.masks)
            outcome = batch.step(((rng.random(masks.shape, np.float32) + URGE) * masks).argmax(axis=1))
            arrays = outcome._asdict() | {
                name: getattr(batch, name) for name in ("states", "masks", "team_to_act", "observations")
            }
            for name, array in arrays.items():
                array = on_host(array)
                lines.append(f"{teams} {turn_limit} {step} {name} {array.shape} {zlib.crc32(content(array))}")
            lines += ["ended"] * int(outcome.done.sum()) + ["won"] * int((outcome.rewards > 0).sum())
        lines.append(json.dumps(batch.battle(-1).position()))
    return lines


def check_tensors_are_on_the_device_and_outlast_a_step():
    import torch

    batch = arena.Batch(3, device=torch.device("cuda"))
    masks, observations = batch.masks, batch.observations
    before = masks.clone(), observations.clone()
    first = batch.step(torch.zeros(3, dtype=torch.int64, device=batch.device))
    assert not torch.equal(batch.masks, masks) and not torch.equal(batch.observations, observations)
    assert torch.equal(masks, before[0]) and torch.equal(observations, before[1])
    second = batch.step(torch.zeros(3, 2, dtype=torch.int32, device=batch.device)[:, 0])
    assert first.rewards.data_ptr() != second.rewards.data_ptr()
    assert {tensor.device for tensor in (masks, observations, batch.team_to_act, *first)} == {batch.device}
    assert batch.battle(0).turn == 2


def check_an_illegal_id_raises_and_changes_nothing():
    import torch

    batch, twin = arena.Batch(3, device="cuda"), arena.Batch(3)
    batch.masks.fill_(True)  # a learner's slip must not make anything legal
    for ids in (
        [0, 150, 150],
        [0, 0, -1],
        [151, 0, 0],
        [0, 2**40, 0],
        [0],
        [0.0] * 3,
        [False] * 3,
        ["0"] * 3,
    ):
        with pytest.raises(arena.IllegalActionError) as on_cpu:
            twin.step(ids)
        with pytest.raises(arena.IllegalActionError) as on_gpu:
            batch.step(ids)
        assert str(on_gpu.value) == str(on_cpu.value)
        if ids[0] != "0":
            with pytest.raises(arena.IllegalActionError):
                batch.step(torch.tensor(ids, device=batch.device))
    assert content(batch.states) == content(twin.states)
    batch.step([0, 0, 0])
    twin.step([0, 0, 0])
    assert content(batch.states) == content(twin.states)
    assert (on_host(batch.masks) == twin.masks).all()


def main(backend, battles, steps, threads):
    compiled = {}
    if backend == "driver":
        from tests.engine import cuda_driver

        compiled = cuda_driver.install()
    from arena.engine.cuda import launching

    launching.MAX_THREADS = int(threads)
    check_tensors_are_on_the_device_and_outlast_a_step()
    check_an_illegal_id_raises_and_changes_nothing()
    lines = trace("cuda", int(battles), int(steps))
    assert "ended" in lines
    for on_gpu, on_cpu in zip(lines, trace("cpu", int(battles), int(steps)), strict=True):
        assert on_gpu == on_cpu, (on_gpu, on_cpu)
    print(json.dumps({"trace": lines, "compiled": compiled}))


if __name__ == "__main__":
    main(*sys.argv[1:])
