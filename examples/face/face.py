"""Enrol or verify a user from photos, with dlib's face model. See docs/guides/faces-and-voices.md.

There is no liveness check: anybody who has a photo of the user can pass.
"""

import argparse
import sys
from pathlib import Path

import dlib
import numpy as np
from PIL import Image, ImageOps

from ownhand.client import Client, ClientError

COLLECTION = "dlib-faces"
LONGEST_SIDE = 1024  # pixels; the model reads a face at 150, so a larger photo would only be slower


class FaceModel:
    def __init__(self, folder: Path) -> None:
        self._detect = dlib.get_frontal_face_detector()
        self._landmarks = dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(str(folder / "dlib_face_recognition_resnet_model_v1.dat"))

    def embed(self, photo: Path) -> list[float]:
        """Give the 128 numbers of the one face in the photo."""
        with Image.open(photo) as image:
            upright = ImageOps.exif_transpose(image).convert("RGB")  # phones store a photo sideways, with a tag
        upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        pixels = np.array(upright)
        faces = self._detect(pixels, 1)  # at twice the size, which finds faces down to about 40 pixels
        if len(faces) != 1:
            raise ValueError(f"{photo} shows {len(faces) or 'no'} faces. Use a photo of one face, seen from the front.")
        return list(self._network.compute_face_descriptor(pixels, self._landmarks(pixels, faces[0])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["enrol", "verify"])
    parser.add_argument("user")
    parser.add_argument("photos", type=Path, nargs="+", help="three or more to enrol, and one to verify")
    parser.add_argument("--models", type=Path, default=Path("models"), help="the folder of dlib's two model files")
    given = parser.parse_args()
    if given.action == "verify" and len(given.photos) > 1:
        parser.error("verify takes one photo")

    with Client() as client:
        model = FaceModel(given.models)
        samples = [{"face": model.embed(photo)} for photo in given.photos]
        if given.action == "enrol":
            client.put_collection(COLLECTION, {"face": {"kind": "vector", "size": 128}})
            print(client.enrol(COLLECTION, given.user, samples))
            return 0
        verdict = client.verify(COLLECTION, given.user, samples[0])
        print(verdict)
        return 0 if verdict.accepted else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ClientError, OSError, ValueError, RuntimeError) as error:  # dlib raises the last for a missing model
        sys.exit(str(error))
