"""One person's evaluation runs. What a run and an attempt hold is JSON text here; `evaluation.results` reads it."""

from .conversations import Store


def case_conversation(run: str, number: int | str) -> str:
    """The id of the conversation in which an attempt runs."""
    return f"case-{run}-{number}"


class EvaluationStore:
    """A run's id is random, and is only ever found through its owner's list."""

    def __init__(self, conversations: Store) -> None:
        self.database, self.owner = conversations.database, conversations.owner

    def add(self, run: str, name: str, started: float, run_body: str, number: int, attempt_body: str) -> None:
        """An attempt, together with its run's totals."""
        save_run = "INSERT INTO evaluations VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET body = excluded.body"
        save_attempt = "INSERT INTO evaluation_results VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self.database.write(
            (save_run, (run, self.owner, name, started, run_body)),
            (save_attempt, (run, number, attempt_body)),
        )

    def newest(self, limit: int) -> list[str]:
        sql = "SELECT body FROM evaluations WHERE owner = ? ORDER BY started DESC LIMIT ?"
        return [body for (body,) in self.database.read(sql, self.owner, limit)]

    def before(self, name: str, started: float) -> str | None:
        sql = "SELECT body FROM evaluations WHERE owner = ? AND name = ? AND started < ? ORDER BY started DESC LIMIT 1"
        return next((body for (body,) in self.database.read(sql, self.owner, name, started)), None)

    def attempts(self, run: str) -> list[str]:
        sql = "SELECT body FROM evaluation_results WHERE evaluation = ? ORDER BY number"
        return [body for (body,) in self.database.read(sql, run)]

    def conversations(self, run: str) -> list[str]:
        """With those of attempts that were stopped before they were scored."""
        sql = "SELECT id FROM conversations WHERE owner = ? AND id LIKE ?"
        return [found for (found,) in self.database.read(sql, self.owner, case_conversation(run, "%"))]

    def delete(self, run: str) -> None:
        self.database.write(
            ("DELETE FROM evaluation_results WHERE evaluation = ?", (run,)),
            ("DELETE FROM evaluations WHERE key = ?", (run,)),
        )
