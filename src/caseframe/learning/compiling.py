"""Compiling with JAX, which is imported on first use."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from typing import Any

lazy import jax

from caseframe.errors import CaseframeError
from caseframe.io.pipelines import cache_folder

# The operations here are too small to gain from being shared among threads, or handed to a library.
CPU_OPTIONS = {"xla_cpu_experimental_ynn_fusion_type": "", "xla_cpu_prefer_vector_width": 512}
# On a GPU, scatter-add gives another sum each time unless it is asked not to.
GPU_OPTIONS = {"xla_gpu_deterministic_ops": True}
MAX_CACHE_BYTES = 200_000_000
MIN_CACHED_SECONDS = 0.05


@cache
def keep_compiled() -> None:
    """Small training is mostly compiling, so that is kept for later runs, unless the user has a cache of their own."""
    config: Any = jax.config
    if config.jax_compilation_cache_dir is None:
        with suppress(OSError):
            (folder := cache_folder() / "compiled").mkdir(mode=0o700, parents=True, exist_ok=True)
            config.update("jax_compilation_cache_dir", str(folder))
            config.update("jax_compilation_cache_max_size", MAX_CACHE_BYTES)
            config.update("jax_persistent_cache_min_compile_time_secs", MIN_CACHED_SECONDS)


def jit(function: Callable[..., Any], *, fuse_sums: bool = False, **options: Any) -> Callable[..., Any]:
    """`fuse_sums` keeps a gather and a sum along its rows in one loop, where XLA would go through memory.

    That makes scoring about three times faster, but sums down a column, as in a gradient, much slower.
    """
    keep_compiled()
    skipped = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner" + ",tree_reduction_rewriter" * fuse_sums}
    return jax.jit(function, compiler_options=CPU_OPTIONS | GPU_OPTIONS | skipped, **options)


def rows_of(table: Any, rows: Any) -> Any:
    """`table[rows]` inside compiled code. The rows must exist: JAX would not say so if they did not."""
    return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def on_device(device: str | None) -> Callable[[], AbstractContextManager[Any]]:
    """Within what this gives, a thread trains on the `cpu` or the `gpu`."""
    if device is None:
        return nullcontext
    try:
        return partial(jax.default_device, jax.devices(device)[0])
    except RuntimeError:
        raise CaseframeError(
            f"JAX finds no device '{device}'. Use cpu, or install the extra for CUDA: pip install 'caseframe[gpu]'"
        ) from None
