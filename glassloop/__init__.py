"""Chat with a LangGraph agent and watch its graph run."""

from pathlib import Path

# In a checkout, `agent` lies beside this package and not inside it.
if not Path(__file__).with_name("agent").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
