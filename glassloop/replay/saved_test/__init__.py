"""A conversation as a test: its recording, and a pytest file that replays it."""

from .files import SavedTest, save_test, saved_test_of
from .recording import as_recording

__all__ = ["SavedTest", "as_recording", "save_test", "saved_test_of"]
