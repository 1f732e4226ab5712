#!/usr/bin/python3
"""Bakes a NumPy array through texbake's C API, without a copy or a temporary file.

Usage: bake_array.py LIBRARY ARRAY.npy OUTPUT_STEM OPTION...
`bake_array.py libtexbake.so.0 sky.npy sky format=ktx2 mipmaps` writes sky.ktx2.
"""

import ctypes
import sys
import warnings
from ctypes import POINTER, Structure, byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLES = {"uint8": 1, "uint16": 2, "float16": 3, "float32": 4}


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


# These mirror texbake.h.
class Layout(Structure):
    _fields_ = [*fields(c_int32, "width height channels samples"), ("pitch", c_size_t)]


class Input(Structure):
    _fields_ = [("name", c_char_p), ("data", c_void_p), ("size", c_size_t), ("layout", POINTER(Layout))]


class Texture(Structure):
    _fields_ = [
        ("codec", c_char_p),
        *fields(c_int32, "block_width block_height block_bytes"),
        *fields(c_uint32, "gl_format vk_format dxgi_format"),
        *fields(c_int32, "width height depth layers faces levels"),
        *fields(c_int32, "is_array is_srgb is_premultiplied is_bottom_up is_hdr"),
        ("surfaces", c_void_p),
        ("surface_count", c_size_t),
        ("blocks", c_void_p),
        ("blocks_size", c_size_t),
        ("file", c_void_p),
        ("file_size", c_size_t),
        ("file_ending", c_char_p),
    ]


class Result(Structure):
    _fields_ = [
        ("textures", POINTER(POINTER(Texture))),
        ("texture_count", c_size_t),
        ("warnings", POINTER(c_char_p)),
        ("warning_count", c_size_t),
        ("peak_memory", c_uint64),
    ]


def input_of(pixels: NDArray[Any]) -> Input:
    """Rows may have gaps between them, as those of a slice do."""
    height, width, channels = pixels.shape
    pitch = pixels.strides[0] if height > 1 else 0
    layout = Layout(width, height, channels, SAMPLES[pixels.dtype.name], pitch)
    return Input(None, pixels.ctypes.data, (height - 1) * pitch + pixels[0].nbytes, ctypes.pointer(layout))


def with_plain_rows(array: NDArray[Any]) -> NDArray[Any]:
    """Copies only an array whose memory no texbake_layout describes."""
    pixels: NDArray[Any] = np.atleast_3d(array)
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0 or pixels.dtype.name not in SAMPLES:
        raise ValueError(f"give height x width x 1 to 4 channels, of {', '.join(SAMPLES)}")
    is_plain = pixels[0].flags.c_contiguous and pixels.strides[0] >= pixels[0].nbytes and pixels.dtype.isnative
    return pixels if is_plain else np.ascontiguousarray(pixels, pixels.dtype.name)


def contents_of(texture: Texture) -> bytes:
    address, size = (texture.file, texture.file_size) if texture.file else (texture.blocks, texture.blocks_size)
    return bytes((ctypes.c_char * size).from_address(address))


def bake(library: ctypes.CDLL, array: NDArray[Any], *options: str) -> dict[str, bytes]:
    """Returns each file by the ending of its name, or bare blocks under "". Other Python threads run meanwhile."""
    pixels = with_plain_rows(array)
    words = (c_char_p * (len(options) + 1))(*(option.encode() for option in options), None)
    context, result = c_void_p(), POINTER(Result)()
    library.texbake_error_message.restype = c_char_p
    if library.texbake_create(None, byref(context)) != 0:
        raise MemoryError
    try:
        if library.texbake_bake(context, byref(input_of(pixels)), c_size_t(1), words, byref(result)) != 0:
            raise ValueError(library.texbake_error_message(context).decode())
        baked = result.contents
        for warning in baked.warnings[: baked.warning_count]:
            warnings.warn(warning.decode(), stacklevel=2)
        textures = [pointer.contents for pointer in baked.textures[: baked.texture_count]]
        return {texture.file_ending.decode(): contents_of(texture) for texture in textures}
    finally:
        library.texbake_free_result(result)
        library.texbake_destroy(context)


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    for ending, content in bake(ctypes.CDLL(sys.argv[1]), np.load(sys.argv[2]), *sys.argv[4:]).items():
        Path(sys.argv[3] + ending).write_bytes(content)
