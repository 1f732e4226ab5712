"""Writes image files, field by field for the kinds that Pillow does not."""

import io
import struct
import zlib

import numpy as np
from PIL import Image


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(width, height, color_type, rows, depth=8, before=b"", extra=b"", deflate=zlib.compress):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    data = deflate(b"".join(b"\0" + bytes(row) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + before + header + extra + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def exr_header(width, height, channels, compression=0, line_order=0, left=0, top=0):
    """`channels` gives each name's NumPy type."""
    window = struct.pack("<4i", left, top, left + width - 1, top + height - 1)
    types = {name: ["<u4", "<f2", "<f4"].index(kind) for name, kind in sorted(channels.items())}
    listed = b"".join(name.encode() + struct.pack("<x4i", kind, 0, 1, 1) for name, kind in types.items())
    attributes = [
        ("channels", "chlist", listed + b"\0"),
        ("compression", "compression", bytes([compression])),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", bytes([line_order])),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    fields = b"".join(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(v)) + v for name, kind, v in attributes)
    return b"v/1\x01\x02\0\0\0" + fields + b"\0"


def exr_file(header, chunks):
    """`chunks` gives the data by the number of its first row, in the order of storage."""
    offsets, body = {}, b""
    for y, data in chunks.items():
        offsets[y] = len(header) + 8 * len(chunks) + len(body)
        body += struct.pack("<2i", y, len(data)) + data
    return header + b"".join(struct.pack("<Q", offsets[y]) for y in sorted(offsets)) + body


def exr(bottom_up=False, left=0, top=0, **planes):
    """An uncompressed OpenEXR file with a plane for each named channel. Doubles become floats."""
    planes = {name: plane.astype("<f4") if plane.dtype == float else plane for name, plane in sorted(planes.items())}
    height, width = next(iter(planes.values())).shape
    types = {name: plane.dtype.str for name, plane in planes.items()}
    rows = range(height)[:: -1 if bottom_up else 1]
    chunks = {top + y: b"".join(plane[y].tobytes() for plane in planes.values()) for y in rows}
    return exr_file(exr_header(width, height, types, 0, bottom_up, left, top), chunks)


def bmp(width, height, bits, pixels, header_size=40, masks=(), after_header=b""):
    """`pixels` are the padded rows. Masks follow a 40-byte header, and are part of a longer one."""
    if header_size == 12:
        header = struct.pack("<I4H", 12, width, height, 1, bits)
    else:
        header = struct.pack(f"<I2i2HI20x{len(masks)}I", header_size, width, height, 1, bits, 3 * bool(masks), *masks)
    start = header.ljust(header_size, b"\0") + after_header
    return b"BM" + struct.pack("<I4xI", 14 + len(start) + len(pixels), 14 + len(start)) + start + pixels


def encoded(pixels, kind, **options):
    """By Pillow."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def radiance(rgbe):
    """A Radiance file without run-length coding."""
    height, width, _ = rgbe.shape
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + rgbe.astype(np.uint8).tobytes()


def psd(pixels, runs=False, layer_count=0):
    """An RGB Photoshop file with only its flattened picture. Deep `pixels` must be big-endian."""
    height, width, channels = pixels.shape
    header = b"8BPS" + struct.pack(">H6xH2I2H8x", 1, channels, height, width, 8 * pixels.itemsize, 3)
    rows = [row.tobytes() for plane in np.moveaxis(pixels, -1, 0) for row in plane]
    if runs:
        rows = [bytes([len(row) - 1]) + row for row in rows]
        rows.insert(0, b"".join(struct.pack(">H", len(row)) for row in rows))
    return header + struct.pack(">2Ih4xH", 10, 2, layer_count, runs) + b"".join(rows)
