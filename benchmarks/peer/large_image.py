"""What a turn of `glassloop ask` costs with a 27 MB image. Memory is the peak of the whole process."""

import os
import subprocess
import sys
import tempfile

from PIL import Image

from tests.support.chat import environment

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


def cost_of_a_turn(server, command, *flags):
    """Its seconds of CPU, and its megabytes."""
    server.bodies.clear()
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | environment(server, home) | {"GLASSLOOP_DATABASE_URL": ""}
        line = [sys.executable, "-c", MEASURE, command, "ask", *flags, "What is this?"]
        seconds, megabytes = map(float, subprocess.check_output(line, env=env, cwd=home).split())
    assert bool(server.images()) == bool(flags), "the model was not sent the image"
    return seconds, megabytes
