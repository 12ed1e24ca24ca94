"""Enrol or verify a user from recordings, with Resemblyzer's voice model. See docs/guides/faces-and-voices.md.

There is no liveness check: anybody who has a recording or a clone of the user's voice can pass.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import soundfile
from resemblyzer import VoiceEncoder, preprocess_wav, sampling_rate

from ownhand.client import Client, ClientError

COLLECTION = "resemblyzer-voices"
SHORTEST_SPEECH = 1.6  # seconds; the model reads this much at a time, and would pad less with silence
SILENCE = 0.001  # of full scale (-60 dB), as a root mean square


def embed(encoder: VoiceEncoder, recording: Path) -> list[float]:
    """Give the 256 numbers of the voice in the recording."""
    with recording.open("rb") as file:
        channels, rate = soundfile.read(file, dtype="float32", always_2d=True)
    sound = channels.mean(axis=1)
    # Preprocessing turns the volume up, and would make the hiss of a muted microphone as loud as speech.
    if not sound.size or np.std(sound) < SILENCE:
        raise ValueError(f"{recording} is silent. Check the microphone.")
    speech = preprocess_wav(sound, rate)  # resamples, and cuts out long pauses
    seconds = len(speech) / sampling_rate
    if seconds < SHORTEST_SPEECH:
        raise ValueError(f"{recording} has {seconds:.2f} seconds of speech. It needs {SHORTEST_SPEECH} or more.")
    return encoder.embed_utterance(speech).tolist()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["enrol", "verify"])
    parser.add_argument("user")
    parser.add_argument("recordings", type=Path, nargs="+", help="three or more to enrol, and one to verify")
    given = parser.parse_args()
    if given.action == "verify" and len(given.recordings) > 1:
        parser.error("verify takes one recording")

    with Client() as client:
        encoder = VoiceEncoder("cpu", verbose=False)
        samples = [{"voice": embed(encoder, recording)} for recording in given.recordings]
        if given.action == "enrol":
            client.put_collection(COLLECTION, {"voice": {"kind": "vector", "size": 256}})
            print(client.enrol(COLLECTION, given.user, samples))
            return 0
        verdict = client.verify(COLLECTION, given.user, samples[0])
        print(verdict)
        return 0 if verdict.accepted else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except soundfile.LibsndfileError as error:
        sys.exit(f"{error.error_string} Use WAV, FLAC, Ogg or MP3 files.")
    except (ClientError, OSError, ValueError) as error:
        sys.exit(str(error))
