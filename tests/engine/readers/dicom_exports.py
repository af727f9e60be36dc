"""Write small DICOM files. Pixels are (B-scan, row, column)."""

from functools import partial

import imagecodecs
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate
from pydicom.pixels import iter_pixels

from tests.engine.readers.exports import noise

FUNDUS_UID = "1.2.3.99"


def item(**attributes):
    data = Dataset()
    data.update(attributes)
    return data


def instance(sop_class, pixels, *, bits=None, **attributes):
    data = item(
        SpecificCharacterSet="ISO_IR 192",
        SOPClassUID=sop_class,
        SOPInstanceUID=uid.generate_uid(),
        PatientName="Müller^Zoë",
        PatientID="P-1",
        IssuerOfPatientID="CLINIC",
        StudyInstanceUID="1.2.3",
        StudyDate="20210304",
        StudyTime="0900",
        StudyID="1",
        SeriesInstanceUID="1.2.3.4",
        SeriesNumber=1,
        InstanceNumber=1,
        Modality="OPT",
        NumberOfFrames=len(pixels),
        Rows=pixels.shape[1],
        Columns=pixels.shape[2],
        SamplesPerPixel=3 if pixels.ndim == 4 else 1,
        PhotometricInterpretation="RGB" if pixels.ndim == 4 else "MONOCHROME2",
        PlanarConfiguration=0,
        BitsAllocated=8 * pixels.itemsize,
        BitsStored=bits or 8 * pixels.itemsize,
        HighBit=(bits or 8 * pixels.itemsize) - 1,
        PixelRepresentation=0,
        PixelData=pixels.tobytes(),
    )
    data.update(attributes)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return data


def tomography(pixels, *, numbers=None, eye="R", tracks=None, **attributes):
    """A raster from inferior to superior, 250 µm apart, on a fundus image of 25 µm pixels."""
    data = instance(uid.OphthalmicTomographyImageStorage, pixels, ImageLaterality=eye, **attributes)
    measures = item(PixelSpacing=[0.0039, 0.0125])
    data.SharedFunctionalGroupsSequence = [item(PixelMeasuresSequence=[measures])]
    data.PerFrameFunctionalGroupsSequence = []
    for place, number in enumerate(numbers or range(1, len(pixels) + 1)):
        row = 100.0 - 10 * number
        track = tracks[place] if tracks else [row, 4.0, row, 4.0 + data.Columns / 2]
        location = item(ReferencedSOPInstanceUID=FUNDUS_UID, ReferenceCoordinates=track)
        groups = item(
            FrameContentSequence=[item(StackID="1", InStackPositionNumber=number)],
            OphthalmicFrameLocationSequence=[location],
        )
        data.PerFrameFunctionalGroupsSequence.append(groups)
    return data


def fundus():
    photograph = uid.OphthalmicPhotography8BitImageStorage
    return instance(photograph, noise(1, 100, 100), SOPInstanceUID=FUNDUS_UID, Modality="OP")


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)
    return path


def save_compressed(path, data, syntax):
    bits = data.BitsStored
    lossy = partial(imagecodecs.jpeg8_encode, level=100, bitspersample=bits)
    encoders = {
        uid.JPEGBaseline8Bit: lossy,
        uid.JPEGExtended12Bit: lossy,
        uid.JPEGLosslessSV1: partial(lossy, lossless=True, predictor=1),
        uid.JPEGLSLossless: imagecodecs.jpegls_encode,
        uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="J2K"),
        uid.HTJ2KLossless: partial(imagecodecs.htj2k_encode, reversible=True),
    }
    if syntax in encoders:
        frames = [bytes(encoders[syntax](frame)) for frame in iter_pixels(data)]
        data.PixelData = encapsulate(frames)
    elif syntax == uid.RLELossless:
        data.compress(syntax)
    elif syntax == uid.ExplicitVRBigEndian:
        data.PixelData = data.pixel_array.byteswap().tobytes()
    data.file_meta.TransferSyntaxUID = syntax
    return save(path, data)
