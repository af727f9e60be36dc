"""Write small files in each vendor's layout. Pixels are (B-scan, row, column)."""

import struct
from datetime import date
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

TAKEN = date(2021, 3, 4)
TICKS = (TAKEN - date(1601, 1, 1)).days * 864_000_000_000 + 10**11


def noise(count=3, rows=24, columns=32, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, rows, columns), np.uint8)


def raster(count, *, left=1.5, width=6.0, first=7.5, step=-0.25):
    return [(left, first + i * step, left + width, first + i * step) for i in range(count)]


def star(count, centre=4.5, radius=3.0):
    turns = np.arange(count) * np.pi / count
    x, y = radius * np.cos(turns), radius * np.sin(turns)
    return np.column_stack([centre - x, centre - y, centre + x, centre + y]).tolist()


def reflectivity(grey):
    """The raw value that Heidelberg's display curve shows as `grey`."""
    return np.maximum(np.exp(grey / 255 * 8.285 - 8.3) - 2.44e-4, 1e-9)


def pictures(folder, pixels, name="{}.png", numbers=None):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in zip(numbers or range(1, len(pixels) + 1), pixels, strict=True):
        Image.fromarray(frame).save(folder / name.format(number))
    return folder


def tiff(path, pixels, **options):
    first, *rest = (Image.fromarray(frame) for frame in pixels)
    first.save(path, "TIFF", save_all=True, append_images=rest, **options)
    return path


def video(path, frames, codec="MJPG"):
    size = frames[0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, size)
    for frame in frames:
        writer.write(np.dstack([frame] * 3))
    writer.release()
    return path


def heyex_series(folder, pixels, *, eye="R", ends=None, kind="Volume", first=0, fundus_scale=0.1):
    """The XML of one series, whose pictures are saved under names that run backwards."""
    folder.mkdir(parents=True, exist_ok=True)

    def image(number, kind, picture, context):
        name = f"{0xABCDEF00 - first - number:X}.tif"
        Image.fromarray(picture).save(folder / name)
        return (
            f"<Image><ImageNumber>{number}</ImageNumber><Laterality>{eye}</Laterality>\n"
            f"<ImageType><Type>{kind}</Type></ImageType><OphthalmicAcquisitionContext>\n"
            f"<Width>{picture.shape[1]}</Width><Height>{picture.shape[0]}</Height>{context}\n"
            "</OphthalmicAcquisitionContext>\n"
            f"<ImageData><ExamURL>file:///C:\\Export\\{name}</ExamURL></ImageData></Image>\n"
        )

    scale = f"<ScaleX>{fundus_scale}</ScaleX><ScaleY>{fundus_scale}</ScaleY>"
    images = [image(0, "LOCALIZER", noise(1, 90, 90)[0], scale)]
    for index, (x0, y0, x1, y1) in enumerate(ends or raster(len(pixels))):
        context = (
            "<ScaleX>0.0117</ScaleX><ScaleY>0.0039</ScaleY>"
            f"<Start><Coord><X>{x0}</X><Y>{y0}</Y></Coord></Start>"
            f"<End><Coord><X>{x1}</X><Y>{y1}</Y></Coord></End>"
        )
        images.append(image(index + 1, "OCT", pixels[index], context))
    count = f"<NumImages>{len(images)}</NumImages>"
    return f"<Series><Type>{kind}</Type>{count}\n{''.join(images[::-1])}</Series>"


def heyex_text(*series):
    return (
        "<HEDX><BODY><Patient><ID>7</ID><PatientID>P-1</PatientID>\n"
        "<LastName>Müller</LastName><FirstNames>Zoë</FirstNames><Sex>F</Sex>\n"
        "<Study><StudyDate><Date><Year>2021</Year><Month>3</Month><Day>4</Day></Date></StudyDate>\n"
        f"{''.join(series)}</Study></Patient></BODY></HEDX>\n"
    )


def heyex(folder, pixels, **options):
    text = heyex_text(heyex_series(folder, pixels, **options))
    (folder / "export.xml").write_text(text, "utf-8")
    return folder / "export.xml"


def vol(path, pixels, *, eye="OD", ends=None, pattern=3, fundus_scale=0.1):
    count, rows, columns = pixels.shape
    head = bytearray(2048)
    struct.pack_into("<12s3I3d", head, 0, b"HSF-OCT-103", columns, count, rows, 0.012, 0.25, 0.0039)
    struct.pack_into("<2I2d", head, 48, 16, 16, fundus_scale, fundus_scale)
    struct.pack_into("<4sqiI", head, 84, eye.encode(), TICKS, pattern, 256)
    struct.pack_into("<21s3xd", head, 140, b"P-1", 18264.0)
    with path.open("wb") as file:
        file.write(head + noise(1, 16, 16).tobytes())
        for frame, line in zip(pixels, ends or raster(count), strict=True):
            file.write(struct.pack("<12si4d208x", b"HSF-BS-103", 256, *line))
            file.write(reflectivity(frame).astype("<f4").tobytes())
    return path


def e2e_image(pixels):
    """The content of an image record: a B-scan as 16-bit floats, or a fundus image as bytes."""
    kind = 0x02200201 if pixels.dtype == np.uint16 else 0x02010201
    return struct.pack("<5I", pixels.nbytes, kind, pixels.size, *pixels.shape) + pixels.tobytes()


def e2e_series(number, pixels, *, eye="R", ends=None, pattern=1, field=30, patient=1):
    """Records as [kind, patient, series, slice, content]."""
    fraction, exponent = np.frexp(reflectivity(np.arange(256)))
    floats = ((exponent + 62) * 1024 + np.round((fraction * 2 - 1) * 1024)).astype(np.uint16)
    records = [
        (11, -1, struct.pack("14xc12x", eye.encode())),
        (5, 0, struct.pack("<24xH33x", field)),
        (0x40000000, -1, e2e_image(noise(1, 60, 60)[0])),
    ]
    for index, line in enumerate(ends or raster(len(pixels), left=-10, width=20, first=5, step=-1)):
        stated = (*line, 0.003872, len(pixels), index, pattern, TICKS)
        records.append((10004, 2 * index, struct.pack("<12x4f8xf24x3I12xq8x", *stated)))
        records.append((0x40000000, 2 * index, e2e_image(floats[pixels[index]])))
    return [[kind, patient, number, place, content] for kind, place, content in records]


def e2e_patient(number=1, family="Müller", born=0x40D1D600):
    names = ("Zoë".encode("cp1252"), family.encode("cp1252"))
    content = struct.pack("<31s66sIc25s", *names, born, b"F", f"P-{number}".encode())
    return [[9, number, -1, -1, content]]


def e2e(path, records, *, prefix=b""):
    """Directories of eight slots, one left empty, each followed by its records."""
    body, previous = bytearray(88), 0
    for first in range(0, len(records), 7):
        address, entries, contents = len(body), b"", bytearray()
        for kind, patient, series, place, content in records[first : first + 7]:
            start = address + 52 + 8 * 44 + len(contents)
            owner = (patient, min(series, 1), series, place)
            own = address + 52 + len(entries)
            entries += struct.pack("<3I4x4i4xI4x", own, start, len(content), *owner, kind)
            contents += b"MDbData".ljust(60, b"\0") + content
        body += struct.pack("<12s24x3I4x", b"MDbDir", 8, address, previous)
        body += entries.ljust(8 * 44, b"\0") + contents
        previous = address
    struct.pack_into("<36s12s24x2I", body, 0, b"CMDb", b"MDbMDir", 8, previous)
    path.write_bytes(prefix + body)
    return path


def jpeg_2000(pixels):
    stream = BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG2000", no_jp2=True)
    return struct.pack("<I", len(stream.getvalue())) + stream.getvalue()


def topcon(path, pixels, *, eye=1, mode=2, model="Triton", claimed=None, extra=()):
    """An FDA file from 8-bit pixels, an FDS file from 16-bit ones."""
    count, rows, columns = pixels.shape
    count = claimed or count
    red = np.full((20, 30, 3), (0, 0, 200), np.uint8)
    if raw := pixels.dtype == np.uint16:
        volume = struct.pack("<B4I5x", mode, columns, rows, 16, count) + pixels.tobytes()
        fundus = struct.pack("<4IxI", 30, 20, 24, 1, red.size) + red.tobytes()
        images = [("@IMG_SCAN_03", volume), ("@IMG_OBS", fundus)]
    else:
        frames = b"".join(map(jpeg_2000, pixels))
        volume = struct.pack("<B8x3I4x", mode, columns, rows, count) + frames
        fundus = struct.pack("<4I4x", 30, 20, 24, 1) + jpeg_2000(red)
        images = [("@IMG_JPEG", volume), ("@IMG_FUNDUS", fundus)]
    names = (b"P-1", "Zoë".encode("cp1252"), "Müller".encode("cp1252"))
    chunks = [
        ("@HW_INFO_03", struct.pack("16s84x", model.encode())),
        ("@PATIENT_INFO_02", struct.pack("<32s32s32s8xB3H", *names, 2, 1950, 1, 1)),
        ("@CAPTURE_INFO_02", struct.pack("<B105x6H", eye, 2021, 3, 4, 9, 0, 0)),
        ("@PARAM_SCAN_04", struct.pack("<12x3d", columns * 0.012, count * 0.05, 2.6)),
        ("@REGIST_INFO", struct.pack("<9x4I48x", 5, 2, 25, 18)),
        *images,
        *extra,
    ]
    with path.open("wb") as file:
        file.write((b"FOCTFDS" if raw else b"FOCTFDA") + bytes(8))
        for name, content in chunks:
            file.write(bytes([len(name)]) + name.encode() + struct.pack("<I", len(content)))
            file.write(content)
        file.write(b"\0")
    return path
