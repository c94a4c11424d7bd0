"""Web search through `ddgs`, which needs no key."""

from langchain_core.tools import ToolException, tool


@tool(parse_docstring=True)
def web_search(query: str) -> str:
    """Search the web for the latest news.

    Args:
        query: What to search for.
    """
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    if not query.strip():
        raise ToolException("The query is empty. Say what to search for.")
    try:
        hits = DDGS().text(query, max_results=3)
    except TimeoutException as error:
        raise TimeoutError("The search engines did not answer in time.") from error
    except DDGSException as error:
        if _could_not_connect(error) and not _an_engine_answers(query):
            raise ConnectionError("The search engines cannot be reached. This machine may be offline.") from error
        raise ToolException("The search found nothing, or was blocked. Try other words.") from error
    return "\n\n".join(f"{hit['title']} ({hit['href']})\n{hit['body']}" for hit in hits)


def _an_engine_answers(query: str) -> bool:
    """`ddgs` asks several engines and reports only the last error, so one dead engine looks like no network."""
    from ddgs import DDGS
    from ddgs.engines import ENGINES

    for engine in ENGINES["text"]:
        try:
            DDGS().text(query, backend=engine, max_results=1)
        except Exception as error:
            if _could_not_connect(error):
                continue
        return True
    return False


def _could_not_connect(error: Exception) -> bool:
    return any(words in str(error) for words in ("ConnectError", "DNSError", "timed out"))
