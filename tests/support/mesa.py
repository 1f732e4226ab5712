"""Loads KTX 1 files into Mesa's OpenGL as a game would: a reader and decoder that share no code with ours."""

import ctypes
import functools
import struct
from collections import namedtuple
from pathlib import Path

import numpy as np

KTX_IDENTIFIER = b"\xabKTX 11\xbb\r\n\x1a\n"
KtxHeader = namedtuple(
    "KtxHeader",
    "endianness type type_size format internal_format base_format width height depth layers faces levels key_bytes",
)
TEXTURE_2D, TEXTURE_3D, TEXTURE_2D_ARRAY = 0x0DE1, 0x806F, 0x8C1A
CUBE_MAP, CUBE_MAP_FIRST_FACE, CUBE_MAP_ARRAY = 0x8513, 0x8515, 0x9009
RGBA, UNSIGNED_BYTE, FLOAT = 0x1908, 0x1401, 0x1406
ETC1, ETC2_RGB = 0x8D64, 0x9274
FRAME_SIZE = 256


@functools.cache
def context():
    """Returns the GL library with a current context, and that context's frame buffer."""
    gl = ctypes.CDLL("libOSMesa.so.8")
    gl.OSMesaCreateContext.restype = ctypes.c_void_p
    frame = np.zeros((FRAME_SIZE, FRAME_SIZE, 4), np.uint8)
    handle = ctypes.c_void_p(gl.OSMesaCreateContext(RGBA, None))
    assert gl.OSMesaMakeCurrent(handle, ctypes.c_void_p(frame.ctypes.data), UNSIGNED_BYTE, FRAME_SIZE, FRAME_SIZE)
    return gl, frame


def read_ktx(path):
    """Returns the header and each level's images: six for a plain cube map, otherwise one."""
    data = Path(path).read_bytes()
    assert data.startswith(KTX_IDENTIFIER)
    header = KtxHeader(*struct.unpack_from("<13I", data, 12))
    at, levels = 64 + header.key_bytes, []
    for _ in range(max(1, header.levels)):
        size, count = int.from_bytes(data[at : at + 4], "little"), 1 if header.layers else header.faces
        levels.append([data[at + 4 + i * size : at + 4 + (i + 1) * size] for i in range(count)])
        at += 4 + count * size
    assert at == len(data)
    return header, levels


def write_ktx(path, internal_format, width, height, blocks):
    """Wraps compressed blocks, such as random ones, in a one-level file."""
    header = KtxHeader(0x04030201, 0, 1, 0, internal_format, RGBA, width, height, 0, 0, 1, 1, 0)
    Path(path).write_bytes(KTX_IDENTIFIER + struct.pack("<14I", *header, len(blocks)) + bytes(blocks))
    return path


def upload(path, level=0):
    """Makes one level of the file level 0 of the bound texture. Returns each image's target and array shape."""
    gl, _ = context()
    header, levels = read_ktx(path)
    size = [max(1, side >> level) for side in (header.width, header.height)]
    targets = [TEXTURE_2D] if header.faces == 1 else range(CUBE_MAP_FIRST_FACE, CUBE_MAP_FIRST_FACE + 6)
    if header.layers or header.depth:
        size.append(header.layers * header.faces or max(1, header.depth >> level))
        targets = [TEXTURE_3D if header.depth else TEXTURE_2D_ARRAY if header.faces == 1 else CUBE_MAP_ARRAY]
    # Desktop GL has ETC1 only as the subset of ETC2 that it is.
    internal = ETC2_RGB if header.internal_format == ETC1 else header.internal_format
    for target, data in zip(targets, levels[level], strict=True):
        if header.type == 0:
            getattr(gl, f"glCompressedTexImage{len(size)}D")(target, 0, internal, *size, 0, len(data), data)
        else:
            getattr(gl, f"glTexImage{len(size)}D")(target, 0, internal, *size, 0, header.format, header.type, data)
    assert gl.glGetError() == 0, f"Mesa refuses {path}"
    return [(target, (*reversed(size), 4)) for target in targets]


def texels(path, level=0):
    """Returns RGBA floats as stored: 0..1, -1..1 if signed, or HDR. Faces, layers or slices make a first axis."""
    gl, _ = context()
    images = []
    for target, shape in upload(path, level):
        images.append(np.empty(shape, np.float32))
        gl.glGetTexImage(target, 0, RGBA, FLOAT, ctypes.c_void_p(images[-1].ctypes.data))
    assert gl.glGetError() == 0
    return images[0] if len(images) == 1 else np.stack(images)


def render(path, fragment_shader):
    """Draws a texture over the whole frame, unfiltered, with GLSL 3.30 that samples `image`. Returns RGBA bytes."""
    gl, frame = context()
    upload(path)
    min_filter, mag_filter, nearest, fragment, link_status = 0x2801, 0x2800, 0x2600, 0x8B30, 0x8B82
    for parameter in (min_filter, mag_filter):
        gl.glTexParameteri(TEXTURE_2D, parameter, nearest)
    shader, program, linked = gl.glCreateShader(fragment), gl.glCreateProgram(), ctypes.c_int()
    gl.glShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(fragment_shader.encode())), None)
    gl.glCompileShader(shader)
    gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    gl.glGetProgramiv(program, link_status, ctypes.byref(linked))
    assert linked.value, fragment_shader
    gl.glUseProgram(program)
    gl.glRecti(-1, -1, 1, 1)
    gl.glFinish()
    assert gl.glGetError() == 0
    return frame.copy()


def pixels(path, level=0, signed=False):
    """As texels, on the 0..255 scale of our decoded images."""
    values = texels(path, level).astype(float)
    return 255 * ((values + 1) / 2 if signed else values)
