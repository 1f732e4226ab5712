"""Writes image files field by field, for the kinds that Pillow does not."""

import struct
import zlib

import numpy as np


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(width, height, color_type, rows, depth=8, before=b"", extra=b"", deflate=zlib.compress):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    data = deflate(b"".join(b"\0" + bytes(row) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + before + header + extra + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def exr(**planes):
    """An uncompressed OpenEXR file of 32-bit floats, with a plane for each named channel."""
    height, width = next(iter(planes.values())).shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name.encode() + struct.pack("<x4i", 2, 0, 1, 1) for name in sorted(planes)) + b"\0"
    attributes = [
        ("channels", "chlist", channels),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    fields = b"".join(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(v)) + v for name, kind, v in attributes)
    header = b"v/1\x01\x02\0\0\0" + fields + b"\0"
    rows = [b"".join(planes[name][y].astype("<f4").tobytes() for name in sorted(planes)) for y in range(height)]
    offsets = len(header) + 8 * height + (8 + len(rows[0])) * np.arange(height, dtype="<u8")
    return header + offsets.tobytes() + b"".join(struct.pack("<2i", y, len(row)) + row for y, row in enumerate(rows))


def radiance(rgbe):
    """A Radiance file without run-length coding."""
    height, width, _ = rgbe.shape
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + rgbe.astype(np.uint8).tobytes()
