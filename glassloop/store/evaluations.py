"""One person's evaluation runs. What a run and an attempt hold is JSON text here; `evaluation.results` reads it."""

import re

from .conversations import UNLISTED, Store
from .database import Statement, Unlock

CASE_CONVERSATION = re.compile(r"case-(?P<run>[0-9a-f]+)-(?P<number>\d{1,9})")
LOCK_WAIT = 5  # seconds; a page holds the lock for a moment, to see whether the run is alive


def case_conversation(run: str, number: int | str) -> str:
    """The id of the conversation that begins with this attempt."""
    return f"case-{run}-{number}"


class EvaluationStore:
    def __init__(self, conversations: Store) -> None:
        self.database, self.owner, self._conversations = conversations.database, conversations.owner, conversations

    def save(self, run: str, file: str, started: float, body: str, attempts: dict[int, str]) -> None:
        """A run with its totals, together with any new attempts, by their numbers."""
        sql = "INSERT INTO evaluations VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET body = excluded.body"
        statements: list[Statement] = [(sql, (run, self.owner, file, started, body))]
        sql = "INSERT INTO evaluation_results VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self.database.write(*statements, *((sql, (run, *attempt)) for attempt in attempts.items()))

    def find(self, run: str) -> str | None:
        sql = "SELECT body FROM evaluations WHERE owner = ? AND key = ?"
        return next((body for (body,) in self.database.read(sql, self.owner, run)), None)

    def newest(self, limit: int, file: str | None = None) -> list[str]:
        where, values = ("owner = ? AND name = ?", [self.owner, file]) if file else ("owner = ?", [self.owner])
        sql = f"SELECT body FROM evaluations WHERE {where} ORDER BY started DESC LIMIT ?"
        return [body for (body,) in self.database.read(sql, *values, limit)]

    def attempts(self, run: str) -> list[str]:
        """Of a run that `find` or `newest` gave, and so is this person's."""
        sql = "SELECT body FROM evaluation_results WHERE evaluation = ? ORDER BY number"
        return [body for (body,) in self.database.read(sql, run)]

    def attempts_in(self, run: str, conversation: str) -> list[str]:
        sql = "SELECT body FROM evaluation_results WHERE evaluation = ? AND body LIKE ? ORDER BY number"
        return [body for (body,) in self.database.read(sql, run, f'%"thread":"{conversation}"%')]

    def conversations(self, run: str) -> list[str]:
        """With those of attempts that were stopped before they were scored."""
        sql = "SELECT id FROM conversations WHERE owner = ? AND id LIKE ?"
        return [found for (found,) in self.database.read(sql, self.owner, case_conversation(run, "%"))]

    def delete(self, run: str) -> None:
        self.take_stop(run)
        self.database.write(
            ("DELETE FROM evaluation_results WHERE evaluation = ?", (run,)),
            ("DELETE FROM evaluations WHERE key = ?", (run,)),
        )

    # A run is locked and stopped as a conversation is, so that any process can see it and stop it.

    def lock(self, run: str) -> Unlock | None:
        return self._conversations.lock(_name_of(run), LOCK_WAIT)

    def is_running(self, run: str) -> bool:
        if release := self._conversations.lock(_name_of(run)):
            release()
        return release is None

    def ask_to_stop(self, run: str) -> None:
        self._conversations.post_command(_name_of(run), 0, "stop")

    def take_stop(self, run: str) -> bool:
        return bool(self._conversations.take_commands(_name_of(run), 0))


def _name_of(run: str) -> str:
    return f"{UNLISTED}evaluation {run}"
