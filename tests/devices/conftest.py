"""The tests of a GPU, which need no spaCy. With none at hand, they run on a simulated device.

Its tensors hold their values on the CPU. As CUDA does, it refuses an operation that mixes them
with the host's, and it counts each wait for a result. Triton runs under its interpreter.
"""

import os

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_flatten, tree_map, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"
    # The simulation's tensors cannot be inference tensors.
    torch.inference_mode = lambda mode=True: torch.no_grad()

from hf_models.kernels import gpu

SIMULATED = "npu"  # A name that transformers knows.
# Their results' values or shapes are needed on the host.
WAITING = {"_local_scalar_dense", "nonzero", "_unique2", "masked_select", "equal", "bincount"}
INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}


class Simulated(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, **layout, dtype=held.dtype, device=f"{SIMULATED}:0"
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        return Device.run(function, args, kwargs or {})

    def data_ptr(self):
        return self.held.data_ptr()

    def tolist(self):
        return self.cpu().tolist()

    def numpy(self, force=False):
        assert force, "A device's tensor has no NumPy view."
        return self.detach().cpu().numpy()


def held(values):
    return tree_map_only(Simulated, lambda tensor: tensor.held, values)


class Device(TorchDispatchMode):
    waits = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return self.run(function, args, kwargs or {})

    @classmethod
    def run(cls, function, args, kwargs):
        name, target = function.overloadpacket.__name__, kwargs.get("device")
        tensors = [one for one in tree_flatten((args, kwargs))[0] if torch.is_tensor(one)]
        inputs = [one for one in tensors if isinstance(one, Simulated)]
        is_there = target.type == SIMULATED if target else bool(inputs)
        if not (inputs or is_there):
            return function(*args, **kwargs)
        checked = [args[0], *args[2:3]] if name in INDEXING else tensors
        if name != "copy_" and inputs and any(t.is_cpu and t.ndim for t in checked):
            raise RuntimeError(f"{name} mixes tensors of the device and of the host.")
        is_masked = name == "index" and any(t.dtype == torch.bool for t in inputs[1:])
        cls.waits += name in WAITING or is_masked or not is_there
        result = function(*held(args), **{**held(kwargs), **({"device": "cpu"} if target else {})})
        given = {id(held(tensor)): tensor for tensor in tensors}

        def placed(tensor):
            if id(tensor) in given and function._schema.is_mutable:
                return given[id(tensor)]
            return Simulated(tensor) if is_there else tensor

        result = tree_map_only(torch.Tensor, placed, result)
        if torch.Tag.inplace_view in function.tags:
            return return_and_correct_aliasing(function, args, kwargs, result)
        return result


class Literals(TorchFunctionMode):
    """Tensors that are made from Python's values go past a dispatch mode."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function in (torch.lstm, torch.rnn_tanh) and not args[0].is_cpu:
            # Their fused cells exist for real devices alone. The sizes stay on the host.
            assert [t.is_cpu for t in tree_flatten(args)[0]].count(True) == args[1].is_cpu == 1
            outputs = function(*tree_map(torch.Tensor.cpu, args), **kwargs)
            return tuple(output.to(args[0].device) for output in outputs)
        if function is torch.Tensor.new_tensor:
            kwargs = {"dtype": args[0].dtype, "device": args[0].device, **kwargs}
            function, args = torch.tensor, args[1:]
        if function in (torch.tensor, torch.as_tensor) and (device := kwargs.pop("device", None)):
            return function(*args, **kwargs).to(device)
        if function in (torch.Tensor.__getitem__, torch.Tensor.__setitem__):
            places = args[1] if isinstance(args[1], tuple) else (args[1],)
            places = (torch.as_tensor(p) if hasattr(p, "__len__") else p for p in places)
            values = (torch.tensor(v) if isinstance(v, int | float) else v for v in args[2:])
            args = args[0], tuple(places), *values
        return function(*args, **kwargs)


@pytest.fixture(scope="session")
def _backend():
    _setup_privateuseone_for_python_backend(rename=SIMULATED)


@pytest.fixture
def device(request, monkeypatch):
    torch.manual_seed(0)
    if torch.cuda.is_available():
        monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
        yield torch.device("cuda")
        return
    pytest.importorskip("triton")
    from hf_models.kernels.gpu import crf, word2vec

    def launched(function):
        def launch(*args):
            with torch.utils._python_dispatch._disable_current_modes():
                return tree_map(Simulated, function(*held(args)))

        return launch

    request.getfixturevalue("_backend")
    torch.set_num_threads(1)  # A mode holds for one thread.
    monkeypatch.setattr(gpu, "runs_on", lambda place: place.type == SIMULATED)
    for module, name in ((crf, "sum_paths"), (crf, "best_states"), (word2vec, "add_gradients")):
        monkeypatch.setattr(module, name, launched(getattr(module, name)))
    with Device(), Literals():
        yield torch.device(SIMULATED, 0)


@pytest.fixture
def count_waits(device):
    """How often a function waits for the device."""

    def count(function):
        if device.type == SIMULATED:
            before = Device.waits
            function()
            return Device.waits - before
        with pytest.warns(UserWarning, match="synchroniz") as found:  # noqa: PT031
            torch.cuda.set_sync_debug_mode("warn")
            function()
            torch.ones(1, device=device).item()
            torch.cuda.set_sync_debug_mode("default")
        return sum("called a synchronizing" in str(one.message) for one in found) - 1

    return count
