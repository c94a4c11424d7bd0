"""What a 27 MB image adds to a turn: python -m benchmarks.large_image [OTHER_GLASSLOOP]

Runs `glassloop ask` against a scripted model, with the image and without. OTHER_GLASSLOOP is the command of another
release, which is measured beside this one. Memory is the peak of the whole process.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.support.chat import COMMAND, environment
from tests.support.server import ModelServer

TARGET_SECONDS, TARGET_MB = 2, 250
ROUNDS = int(os.environ.get("ROUNDS", "3"))

# Each is about 27 MB: its size, the strength of its grain, and how it is saved.
IMAGES = {
    "noise.png": ((3000, 3000), 256, {"compress_level": 1}),
    "photo.png": ((6000, 4000), 3, {"compress_level": 1}),
    "photo.jpg": ((8000, 6000), 40, {"quality": 95}),
}

# A child's peak starts from its parent's, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
"""


def make(file, size, grain, options):
    pixels = os.urandom(size[0] * size[1] * 3).translate(bytes(value % grain for value in range(256)))
    Image.frombytes("RGB", size, pixels).save(file, **options)


def measure(server, command, *flags):
    """The medians of the CPU seconds and the megabytes."""
    runs = []
    for _ in range(ROUNDS):
        server.bodies.clear()
        with tempfile.TemporaryDirectory() as home:
            env = os.environ | environment(server, home) | {"GLASSLOOP_DATABASE_URL": ""}
            line = [sys.executable, "-c", MEASURE, command, "ask", *flags, "What is this?"]
            runs.append([float(word) for word in subprocess.check_output(line, env=env, cwd=home).split()])
        assert bool(server.images()) == bool(flags), "the model was not sent the image"
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def main():
    server, missed = ModelServer(), False
    with tempfile.TemporaryDirectory() as folder:
        for name, how in IMAGES.items():
            make(Path(folder, name), *how)
        for command in [COMMAND, *map(os.path.abspath, sys.argv[1:])]:
            bare, megabytes = measure(server, command)
            print(f"{command}\n  no image: {bare:.1f} s of CPU, {megabytes:.0f} MB", flush=True)
            for file in sorted(Path(folder).iterdir()):
                seconds, megabytes = measure(server, command, "--attach", str(file))
                figures = f"{seconds:.1f} s of CPU ({seconds - bare:.1f} s more), {megabytes:.0f} MB"
                print(f"  {file.name}, {file.stat().st_size / 1e6:.0f} MB: {figures}", flush=True)
                missed |= command == COMMAND and (seconds - bare > TARGET_SECONDS or megabytes > TARGET_MB)
    print(f"The target is {TARGET_SECONDS} s more, and {TARGET_MB} MB in all.")
    return missed


if __name__ == "__main__":
    sys.exit(main())
