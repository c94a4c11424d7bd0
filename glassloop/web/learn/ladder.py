"""The Learn page's sections ("rungs"), from least code to most control, and their lessons.

A lesson's text is `lessons/<name>.md`, and tests/agent/test_claims.py checks what it says.
"""

from dataclasses import dataclass
from importlib.resources import files

from glassloop.agent.prompt import EXAMPLES
from glassloop.agent.recipes import RECIPES
from glassloop.config.agents import AGENTS


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    agent: str
    file: str  # below agent/
    prompts: tuple[str, ...]
    middleware: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return files(__package__).joinpath("lessons", f"{self.name}.md").read_text(encoding="utf-8")

    @property
    def source(self) -> str:
        return files("glassloop.agent").joinpath(self.file).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Rung:
    name: str
    need: str  # what you would choose it for
    idea: str
    first_lessons: tuple[Lesson, ...] = ()  # the recipes of this rung follow them

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        recipes = (Lesson(r.name, r.title, r.name, r.file, r.prompts) for r in RECIPES if r.rung == self.name)
        return (*self.first_lessons, *recipes)


def _implementation(name: str, title: str) -> Lesson:
    return Lesson(name, title, name, AGENTS[name].file, EXAMPLES[:1])


def _middleware(name: str, title: str, prompt: str) -> Lesson:
    return Lesson(name, title, "create_agent", f"middleware/{name}.py", (prompt,), (name,))


LADDER = (
    Rung(
        "create_agent",
        "A model that calls tools",
        "One call builds the whole loop.",
        (_implementation("create_agent", "Prebuilt or by hand?"),),
    ),
    Rung(
        "Middleware",
        "A rule for every call",
        "Keep the prebuilt loop, and hook into it before, after or around each call.",
        (
            _middleware("logging", "Middleware or a node?", EXAMPLES[0]),
            _middleware(
                "pii",
                "Redact private details",
                "Hello! My name is Ada and my contact is ada@example.com. Greet me with both.",
            ),
            _middleware("moderation", "Withhold an answer", "What does the word confidential mean?"),
        ),
    ),
    Rung(
        "StateGraph",
        "A flow of your own",
        "Declare the nodes and edges yourself, when the loop is not the shape that you need.",
        (_implementation("scratch", "The loop from scratch"), _implementation("toolnode", "The loop with ToolNode")),
    ),
    Rung(
        "Reducers and policies",
        "Control of state and failure",
        "A reducer says how a channel takes each update. A policy says when a node runs again, or not at all.",
    ),
    Rung(
        "Functional API",
        "Plain Python",
        "Write the flow as a function, and mark its steps.",
        (_implementation("functional", "The loop as a function"),),
    ),
    Rung(
        "Pregel",
        "The engine itself",
        "Nodes that read and write channels. Everything above is built from these.",
        (_implementation("pregel", "The loop on channels"),),
    ),
)
