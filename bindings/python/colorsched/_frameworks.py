"""What differs between NumPy, PyTorch and CuPy. The last two are never imported here."""

import ctypes
import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

CPU = -1
LEGACY_STREAMS = (0, 1)
PER_THREAD_STREAM = 2

# Shape, strides, dtype, and the CUDA device's number or CPU, as the framework gives them.
Form = tuple[tuple[int, ...], tuple[int, ...], Any, int]


def device_name(device: int) -> str:
    return "cpu" if device == CPU else f"cuda:{device}"


class Framework(ABC):
    strides_count_bytes = True

    def __init__(self, module: Any) -> None:
        self.module = module

    @abstractmethod
    def check(self, argument: str, array: Any) -> None:
        """Refuses an array that is more than the scalars in its memory."""

    @abstractmethod
    def address(self, array: Any) -> int: ...

    def form(self, array: Any) -> Form:
        return array.shape, array.strides, array.dtype, self.device_of(array)

    def permuted(self, array: Any, order: tuple[int, ...]) -> Any:
        return array.transpose(order)

    @abstractmethod
    def zeros(self, shape: tuple[int, ...], like: Any) -> Any: ...

    @abstractmethod
    def flat_zeros(self, device: int, count: int, dtype: str) -> Any: ...

    def arange(self, device: int, count: int) -> Any:
        """Call it with `device` current."""
        return self.module.arange(count)

    @abstractmethod
    def empty(self, device: int, shape: tuple[int, ...], dtype: str) -> Any: ...

    @abstractmethod
    def packed(self, array: Any, dtype: str) -> Any:
        """The array if it is in C order with this dtype, and otherwise such a copy."""

    @abstractmethod
    def device_of(self, array: Any) -> int: ...

    @abstractmethod
    def on(self, device: int, array: Any) -> Any:
        """One of its own arrays, or of NumPy's, as a plain one on `device`."""

    @abstractmethod
    def to_numpy(self, array: Any) -> NDArray[Any]: ...

    @abstractmethod
    def will_write(self, argument: str, array: Any) -> None: ...

    def keep_for_graph(self, device: int, temporary: Any) -> None:  # noqa: B027
        """If a graph is being captured, nothing else may get this memory while it can replay.

        PyTorch sees to that itself, with a pool for each graph.
        """

    def keeping_for_graph(self, device: int) -> AbstractContextManager[Any]:
        """A context that does the same for every array that is made in it."""
        return nullcontext()

    def gpu(self, device: int) -> "GpuFramework | None":
        return None


class GpuFramework(Framework):
    def gpu(self, device: int) -> "GpuFramework | None":
        return None if device == CPU else self

    @abstractmethod
    def current_device(self) -> int: ...

    @abstractmethod
    def on_device(self, device: int) -> Any:
        """A context in which `device` is current."""

    @abstractmethod
    def current_stream(self, device: int) -> tuple[int, Any]:
        """Gives the cudaStream_t, and the object that keeps it alive."""

    @abstractmethod
    def is_capturing(self, stream: Any) -> bool: ...

    @abstractmethod
    def wait(self, stream: Any, earlier: Any) -> None:
        """Has `stream` wait for the work now in `earlier`, without blocking the host."""


class NumPy(Framework):
    def check(self, argument: str, array: Any) -> None:
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"`{argument}` is a masked array, whose mask would be ignored")

    def address(self, array: Any) -> int:
        # `array.ctypes` takes three times as long, which a small scatter would notice.
        flags = array.flags
        if flags.c_contiguous and flags.writeable and array.size and array.dtype.kind in "fic":
            return ctypes.addressof(ctypes.c_char.from_buffer(array))
        return int(array.ctypes.data)

    def zeros(self, shape: tuple[int, ...], like: Any) -> Any:
        return np.zeros(shape, like.dtype)

    def flat_zeros(self, device: int, count: int, dtype: str) -> Any:
        return np.zeros(count, dtype)

    def empty(self, device: int, shape: tuple[int, ...], dtype: str) -> Any:
        return np.empty(shape, dtype)

    def packed(self, array: Any, dtype: str) -> Any:
        return np.require(array, dtype, ["C", "A"])

    def device_of(self, array: Any) -> int:
        return CPU

    def on(self, device: int, array: Any) -> Any:
        return self.to_numpy(array)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        self.check("cells", array)
        return np.asarray(array)

    def will_write(self, argument: str, array: Any) -> None:
        if not array.flags.writeable:
            raise ValueError(f"`{argument}` is read-only")


class Torch(GpuFramework):
    strides_count_bytes = False

    def check(self, argument: str, array: Any) -> None:
        if array.requires_grad:
            raise ValueError(f"`{argument}` requires grad: detach it, or use colorsched.torch")
        if self.module.jit.is_tracing():
            raise ValueError("torch.jit.trace cannot record a call that writes past PyTorch")
        if self.module.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError(f"`{argument}` has a tangent, which is not carried here: detach it")
        if array.layout is not self.module.strided or array.is_nested or array.is_neg():
            raise TypeError(f"`{argument}` must be a plain dense tensor")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"`{argument}` is on {array.device}; it must be on cpu or cuda")
        if array.is_conj():
            raise TypeError(f"`{argument}` is a lazy conjugate: call resolve_conj() on it")

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def form(self, array: Any) -> Form:
        return array.shape, array.stride(), array.dtype, array.get_device()

    def permuted(self, array: Any, order: tuple[int, ...]) -> Any:
        return array.permute(order)

    def zeros(self, shape: tuple[int, ...], like: Any) -> Any:
        return like.new_zeros(shape)

    def flat_zeros(self, device: int, count: int, dtype: str) -> Any:
        # One made in inference mode could not be written outside it.
        with self.module.inference_mode(False):
            kind = getattr(self.module, dtype)
            return self.module.zeros(count, dtype=kind, device=device_name(device))

    def arange(self, device: int, count: int) -> Any:
        return self.module.arange(count, device=device_name(device))

    def empty(self, device: int, shape: tuple[int, ...], dtype: str) -> Any:
        kind = getattr(self.module, dtype)
        return self.module.empty(shape, dtype=kind, device=device_name(device))

    def packed(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.module, dtype)).contiguous()

    def device_of(self, array: Any) -> int:
        return int(array.get_device()) if array.is_cuda else CPU

    def on(self, device: int, array: Any) -> Any:
        return self.module.as_tensor(array, device=device_name(device)).detach()

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.numpy(force=True))

    def will_write(self, argument: str, array: Any) -> None:
        # So that autograd notices if it saved this tensor for a backward pass.
        self.module.autograd.graph.increment_version(array)

    def current_device(self) -> int:
        return int(self.module.cuda.current_device())

    def on_device(self, device: int) -> Any:
        return self.module.cuda.device(device)

    def current_stream(self, device: int) -> tuple[int, Any]:
        stream = self.module.cuda.current_stream(device)
        return stream.cuda_stream, stream

    def is_capturing(self, stream: Any) -> bool:
        if stream.cuda_stream in LEGACY_STREAMS:
            return False
        with self.module.cuda.stream(stream):
            return bool(self.module.cuda.is_current_stream_capturing())

    def wait(self, stream: Any, earlier: Any) -> None:
        stream.wait_stream(earlier)


class CuPy(GpuFramework):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self._captured: list[Any] = []

    def check(self, argument: str, array: Any) -> None:
        """All of CuPy's arrays are plain."""

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def zeros(self, shape: tuple[int, ...], like: Any) -> Any:
        with self.on_device(like.device.id):
            return self.module.zeros(shape, like.dtype)

    def flat_zeros(self, device: int, count: int, dtype: str) -> Any:
        with self.on_device(device):
            return self.module.zeros(count, dtype)

    def empty(self, device: int, shape: tuple[int, ...], dtype: str) -> Any:
        with self.on_device(device):
            return self.module.empty(shape, dtype)

    def packed(self, array: Any, dtype: str) -> Any:
        with self.on_device(array.device.id):
            return array.astype(dtype, order="C", copy=False)

    def device_of(self, array: Any) -> int:
        return int(array.device.id)

    def on(self, device: int, array: Any) -> Any:
        with self.on_device(device):
            return self.module.asarray(array)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def will_write(self, argument: str, array: Any) -> None:
        """CuPy has no read-only arrays."""

    def current_device(self) -> int:
        return int(self.module.cuda.runtime.getDevice())

    def on_device(self, device: int) -> Any:
        return self.module.cuda.Device(device)

    def current_stream(self, device: int) -> tuple[int, Any]:
        stream = self.module.cuda.get_current_stream(device)
        return stream.ptr, stream

    def is_capturing(self, stream: Any) -> bool:
        # Asking the legacy stream is an error while another stream captures.
        return stream.ptr not in LEGACY_STREAMS and bool(stream.is_capturing())

    def wait(self, stream: Any, earlier: Any) -> None:
        stream.wait_event(earlier.record())

    def keep_for_graph(self, device: int, temporary: Any) -> None:
        # CuPy's pool knows nothing of graphs, and nothing tells when one is gone.
        if self.is_capturing(self.current_stream(device)[1]):
            self._captured.append(temporary)

    def keeping_for_graph(self, device: int) -> Any:
        if not self.is_capturing(self.current_stream(device)[1]):
            return nullcontext()
        allocate = self.module.cuda.get_allocator()

        def allocate_to_keep(n_bytes: int) -> Any:
            self._captured.append(memory := allocate(n_bytes))
            return memory

        return self.module.cuda.using_allocator(allocate_to_keep)


ARRAY_TYPES = (("numpy", "ndarray", NumPy), ("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy))
_of_module: dict[str, Framework] = {}
_of_type: dict[type, Framework] = {}


def framework_of(array: object) -> Framework | None:
    if known := _of_type.get(type(array)):
        return known
    for name, array_type, framework in ARRAY_TYPES:
        module = sys.modules.get(name)
        if isinstance(array, getattr(module, array_type, ())):
            _of_type[type(array)] = _of_module.setdefault(name, framework(module))
            return _of_type[type(array)]
    return None


def type_name(given: object) -> str:
    return f"{type(given).__module__}.{type(given).__name__}".removeprefix("builtins.")


def required_framework(argument: str, array: object) -> Framework:
    if framework := framework_of(array):
        return framework
    raise TypeError(
        f"`{argument}` is a {type_name(array)}; it must be a NumPy, PyTorch or CuPy array"
    )


def lies_on_gpu(given: object) -> bool:
    framework = framework_of(given)
    return framework is not None and framework.device_of(given) != CPU


def to_numpy(given: Any) -> NDArray[Any]:
    framework = framework_of(given)
    return framework.to_numpy(given) if framework else np.asarray(given)
