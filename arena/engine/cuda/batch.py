"""Many battles stepped together on a GPU, in memory that PyTorch shares."""

from typing import Any, Self

import numpy as np
from numba import cuda

from arena.engine.batch import LANE, RESTART, Outcome, illegal_id, not_ids
from arena.engine.battle import Battle
from arena.engine.cuda.compiler import SIMULATED
from arena.engine.cuda.entries import find_illegal, observe_battles, step_battles
from arena.engine.cuda.launching import filled, launch, new_gpu_work, require_gpu, threads_for
from arena.engine.observation.action_ids import id_count
from arena.engine.state.records import BATTLE, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import FEATURE_COUNT
from arena.errors import ArenaError, MissingExtraError

try:
    import torch
except ImportError:
    raise MissingExtraError("A batch on a GPU", "cuda") from None


def _torch_device() -> str:
    if SIMULATED:
        return "cpu"
    if not torch.cuda.is_available():
        raise ArenaError(f"PyTorch {torch.__version__} cannot use this GPU: install a build of it for CUDA")
    return f"cuda:{cuda.get_current_device().id}"


def _shared(tensor: torch.Tensor) -> Any:
    """A tensor's own memory, as an array for the entries."""
    return cuda.devicearray.FakeCUDAArray(tensor.numpy()) if SIMULATED else cuda.as_cuda_array(tensor)


class GpuBatch:
    """`Batch` with its battles on a GPU, and PyTorch tensors there in place of NumPy arrays."""

    def __init__(self, rules: Rules, setups: Array, count: int, seed: int) -> None:
        require_gpu()
        self.rules, self.device = rules, torch.device(_torch_device())
        self._count, self._threads, self._seed = count, threads_for(count), seed
        self._states = cuda.device_array(count, BATTLE)
        self._spares = cuda.device_array(self._threads, BATTLE)
        self._tables, self._setups = cuda.to_device(rules.tables), cuda.to_device(setups)
        self._work, self._lanes = new_gpu_work(self._threads), filled(count, np.zeros(1, LANE))
        self._first_illegal = cuda.to_device(np.array([count], np.int64))
        self._observations: torch.Tensor | None = None
        self._advance(self._take(torch.full((count,), RESTART)))

    def __copy__(self) -> Self:
        """Battles are stepped in place, so a copy has its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), masks=self.masks.clone(), _observations=None)
        twin._states, twin._lanes = (
            cuda.to_device(one.copy_to_host()) for one in (self._states, self._lanes)
        )
        return twin

    def __len__(self) -> int:
        return self._count

    @property
    def states(self) -> Array:
        """A copy of all the battles' records, on the host."""
        return self._states.copy_to_host()

    @property
    def team_to_act(self) -> torch.Tensor:
        return self._to_act.clone()

    @property
    def observations(self) -> torch.Tensor:
        """float32[count, 520]: `encode` of each battle's view for the team to act. Worked out when asked for."""
        if self._observations is None:
            self._observations = self._tensor(torch.float32, FEATURE_COUNT)
            values = _shared(self._observations)
            cuda.synchronize()  # another stream may still be reading this memory's last tensor
            shared = (self._states, self._tables, self._work, self._spares)
            launch(observe_battles, self._threads, *shared, values)
        return self._observations

    def battle(self, index: int) -> Battle:
        """A copy of one battle as it stands."""
        index = range(len(self))[index]
        return Battle(self._states[index : index + 1].copy_to_host().tobytes(), self.rules)

    def step(self, action_ids: Any) -> Outcome:
        """Play one action in each battle. If any is illegal, raise and change nothing."""
        given = self._as_tensor(action_ids)
        ids = self._take(given)
        launch(find_illegal, self._threads, _shared(self._legal), ids, self._first_illegal)
        index = int(self._first_illegal.copy_to_host()[0])
        if index < len(self):
            self._first_illegal.copy_to_device(np.array([len(self)], np.int64))
            raise illegal_id(int(given[index]), index, self._legal[index].cpu().numpy())
        return self._advance(ids)

    def _as_tensor(self, action_ids: Any) -> torch.Tensor:
        if isinstance(action_ids, torch.Tensor):
            ids: Any = action_ids
            is_whole = not (ids.is_floating_point() or ids.is_complex() or ids.dtype == torch.bool)
        else:
            ids = np.asarray(action_ids)
            is_whole = ids.dtype.kind in "iu"
        if tuple(ids.shape) != (len(self),) or not is_whole:
            raise not_ids(ids, len(self))
        return ids if isinstance(ids, torch.Tensor) else torch.from_numpy(ids.astype(np.int64))

    def _take(self, ids: torch.Tensor) -> Any:
        """The ids for the entries: as they are, if they are contiguous int64 on the GPU."""
        taken = _shared(ids.to(self.device, torch.int64).contiguous())
        cuda.synchronize()  # PyTorch may still be working them out, on any stream
        return taken

    def _tensor(self, dtype: torch.dtype, *row: int) -> torch.Tensor:
        return torch.empty((len(self), *row), dtype=dtype, device=self.device)

    def _advance(self, ids: Any) -> Outcome:
        outcome: list[Any] = [self._tensor(dtype) for dtype in (torch.float32, torch.bool, torch.int8)]
        self._legal, self._to_act = self._tensor(torch.bool, id_count(self.rules)), self._tensor(torch.int8)
        self._observations = None
        shared = (self._states, self._tables, self._work, self._setups, self._seed, self._lanes)
        outputs = map(_shared, [*outcome, self._to_act])
        launch(step_battles, self._threads, *shared, _shared(self._legal), ids, *outputs)
        self.masks = self._legal.clone()  # A tensor cannot be read-only.
        return Outcome(*outcome)
