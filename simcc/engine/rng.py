"""Random streams: xoshiro128++ (Blackman and Vigna), seeded through SplitMix64 from a key of four numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_rule, inlined

Stream = NDArray[np.uint32]
STREAM_WORDS = 4
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
u32: Any = np.uint32
u64: Any = np.uint64


@inlined
def compute_splitmix(key: np.uint64, step: int) -> Any:
    """Return output number `step`, counted from 1, of SplitMix64 seeded with `key`."""
    z = key + u64(step) * GOLDEN_GAMMA
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return z ^ (z >> u64(31))


@inlined
def compute_stream_key(seed: int, trial: int, side: int, purpose: int) -> Any:
    """Hash four integers into one key, so that adjacent values give independent streams."""
    return compute_splitmix(compute_splitmix(compute_splitmix(compute_splitmix(u64(seed), 1), trial), side), purpose)


@inlined
def rotate_left(word: Any, bits: int) -> Any:
    return u32(u32(word << u32(bits)) | u32(word >> u32(32 - bits)))


@inlined
def step_xoshiro(s0: Any, s1: Any, s2: Any, s3: Any) -> tuple[Any, Any, Any, Any, Any]:
    """Return 32 random bits of xoshiro128++, followed by the next state."""
    word = u32(rotate_left(u32(s0 + s3), 7) + s0)
    shifted = u32(s1 << u32(9))
    s2, s3 = u32(s2 ^ s0), u32(s3 ^ s1)
    return word, u32(s0 ^ s3), u32(s1 ^ s2), u32(s2 ^ shifted), rotate_left(s3, 11)


@inlined
def compute_initial_state(key: np.uint64, lane: int) -> tuple[Any, Any, Any, Any]:
    low, high = compute_splitmix(key, 2 * lane + 1), compute_splitmix(key, 2 * lane + 2)
    return u32(low), u32(low >> u64(32)), u32(high), u32(high >> u64(32))


@inlined
def scale_word(word: Any, count: int) -> int:
    """Map 32 random bits to 0 … count − 1. The relative bias is count / 2^32: under 10^-6 up to 4,294."""
    return np.int64((u64(word) * u64(u32(count))) >> u64(32))  # type: ignore[return-value]


@compile_rule
def seed_stream(stream: Stream, seed: int, trial: int, side: int, purpose: int) -> None:
    """Seed a `stream` of `STREAM_WORDS` words. Separate streams per `side` and `purpose` keep variants aligned."""
    stream[0], stream[1], stream[2], stream[3] = compute_initial_state(
        compute_stream_key(seed, trial, side, purpose), 0
    )


@inlined
def draw_integer(stream: Stream, count: int) -> int:
    """Return a uniform integer from 0 to `count` − 1."""
    word, stream[0], stream[1], stream[2], stream[3] = step_xoshiro(stream[0], stream[1], stream[2], stream[3])
    return scale_word(word, count)


@inlined
def draw_word(stream: Stream) -> Any:
    """Return a uniform integer from 0 to 2^32 − 1."""
    word, stream[0], stream[1], stream[2], stream[3] = step_xoshiro(stream[0], stream[1], stream[2], stream[3])
    return np.int64(word)


@inlined
def roll_d6(stream: Stream) -> int:
    return 1 + draw_integer(stream, 6)
