"""Finds the keys in a text by the names beside them: in JSON, a form, an address or an error's message.

A value in a field of its own is a key if the field's name says so. Inside other text, such as a reply that shows some
code, it must also look like one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

SHORTEST = 12  # anything shorter is a placeholder such as "ollama", or may be an ordinary word

# Names are compared in lower case, with nothing between their words.
PASSWORD = re.compile(r"(password|passwd|passphrase)$")
SURELY_A_KEY = re.compile(
    r"((api|access|secret|private|auth|subscription|license|master|signing|encryption)key"
    r"|(api|access|refresh|id|auth|authorization|bearer|session|security|bot)token"
    r"|secret|password|passwd|passphrase|authorization|^cookie|^setcookie)$"
)
PERHAPS_A_KEY = re.compile(r"(.key|token)$")  # `stripe_key` is one, and `report_key` is not
NEVER_A_KEY = re.compile(
    r"((cache|memory|session|thread|input|output|messages?|history|sort|partition|primary|foreign|row|object|s3|file"
    r"|doc|document|content|idempotency|dedupe?|routing|public|publishable)key"
    r"|(page|next|continuation|pagination|cursor|sync|progress)token)$"
)
KEY_IN_AN_ADDRESS = ("key", "sig", "signature", "xamzsignature", "xgoogsignature", "appid")

PLACEHOLDER = re.compile(r"^[<${\[*]|^[A-Z_]+$|your[-_ ]|xxxx|\.\.\.|^pass(word)?$")
PLAIN_WORDS = re.compile(r"[a-z]+([_ ][a-z]+)*")
SCHEME = re.compile(r"(?:bearer|basic|token|bot|apikey) +", re.IGNORECASE)

NAME_ENDINGS = ("key", "token", "secret", "passw", "passphrase", "authorization", "cookie", "sig", "appid")
_AFTER_A_NAME = {
    ending: re.compile(rf"""{ending}(?:ord|d|nature)?(?P<between>(?:\\*["'])? ?[:=,] ?(?:\\*["'])?)""")
    for ending in NAME_ENDINGS
}
_NAME_BACKWARDS = re.compile(r"[\w-]*")
_JSON_TEXT = re.compile(r'(?:[^"\\]++|\\.)*+(?=")')
_WORD = re.compile(r"[\w.~+/%-]*[\w~+/-]=*+(?![\w(])", re.ASCII)
_PARAMETER = re.compile(r"""[^&#\s"'\\<>)]+""")
_COLLECTION = re.compile(r'(?:api_?keys|secrets|credentials|cookies)": ?([\[{][^][{}]{0,5000})')
_TEXT_IN_A_COLLECTION = re.compile(r'"([^"\\\s]+)"(?!:)')
_BEARER = re.compile(r"bearer ")
_PASSWORD_IN_AN_ADDRESS = re.compile(r"""://[^\s/:@"\\]*+:([^\s/@"\\]++)@""")
# Keys that have no name beside them, each by the text that it follows or starts with.
_KNOWN_BY_THEIR_FORM = {
    ".eyJ": re.compile(r"(?<![\w-])(eyJ[\w-]++\.eyJ[\w-]++\.[\w-]{16,})", re.ASCII),  # a signed JSON Web Token
    "/bot": re.compile(r"/bot(\d{6,}:[\w-]{30,})"),  # Telegram's
    "hooks.slack.com/": re.compile(r"hooks\.slack\.com/\w+/(?:\w++/){2,3}(\w{16,})"),
    "/api/webhooks/": re.compile(r"/api/webhooks/\d+/([\w-]{30,})"),  # Discord's
}
COLLECTIONS = ("keys", "secrets", "credentials", "cookies")
# Most texts have none of these, and need no closer look.
SIGNS_OF_A_KEY = (*NAME_ENDINGS, "credentials", "bearer ", "@", *map(str.lower, _KNOWN_BY_THEIR_FORM))
_STARTS_A_JSON_TEXT = re.compile(r'[:,\[] ?"[\w+]+$')


@dataclass(frozen=True, order=True)
class KeyPlace:
    """Where a key is in a text."""

    start: int
    end: int


def find_keys(text: str) -> list[KeyPlace]:
    """In the order of the text. Two may overlap."""
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    if not _has_any(lower, SIGNS_OF_A_KEY):
        return []
    found = [*_after_names(text, lower), *_in_collections(text, lower), *_after_bearer(text, lower)]
    return sorted({*found, *_in_addresses(text), *_by_their_form(text)})


def is_key(name: str, value: str) -> bool:
    """Whether a field, a header or a parameter with this name and value holds a key."""
    name, value = _plain(name), without_scheme(value)
    if not value or PLACEHOLDER.search(value) or NEVER_A_KEY.search(name):
        return False
    if PASSWORD.search(name):
        return True
    if SURELY_A_KEY.search(name):
        return len(value) >= SHORTEST and (" " not in value or _has_random_part(value, 16))
    return bool(PERHAPS_A_KEY.search(name)) and " " not in value and _has_random_part(value, 16)


@lru_cache(maxsize=500)  # it is asked of every header of every request
def names_a_key(name: str) -> bool:
    """Whether the name alone says that its value is a key, or a collection of keys."""
    return bool(SURELY_A_KEY.search(_plain(name).removesuffix("s")))


def is_key_setting(name: str, value: str) -> bool:
    """As `is_key`, for a variable, a flag or a header, where a name that ends in KEY or TOKEN nearly always is one."""
    if names_a_key(name):
        return True
    name = _plain(name)
    return name.endswith(("key", "token")) and not (NEVER_A_KEY.search(name) or PLAIN_WORDS.fullmatch(value))


def without_scheme(value: str) -> str:
    """The key itself, from a value such as "Bearer KEY"."""
    scheme = SCHEME.match(value)
    return value[scheme.end() :] if scheme else value


def _after_names(text: str, lower: str) -> Iterator[KeyPlace]:
    for ending, pattern in _AFTER_A_NAME.items():
        if ending in lower:  # far quicker than the pattern
            for match in pattern.finditer(lower):
                if found := _value_after(text, match):
                    yield found


def _value_after(text: str, match: re.Match[str]) -> KeyPlace | None:
    backwards = text[max(0, match.start("between") - 80) : match.start("between")][::-1]
    name = _match_at(_NAME_BACKWARDS, backwards, 0)[::-1]
    before, between = backwards[len(name) : len(name) + 1], match["between"].replace(" ", "")
    start = scheme.end() if (scheme := SCHEME.match(text, match.end())) else match.end()
    if between == '":"':
        value = _match_at(_JSON_TEXT, text, start)
        holds_a_key = is_key(name, value)
    elif between == "=" and before in ("?", "&", ""):
        value = _match_at(_PARAMETER, text, start)
        holds_a_key = is_key(name, value) or (_plain(name) in KEY_IN_AN_ADDRESS and _has_random_part(value, 12))
    else:
        value = _match_at(_WORD, text, start)
        holds_a_key = between != "," and is_key(name, value) and _looks_like_a_key(value)
    return KeyPlace(start, start + len(value)) if holds_a_key else None


def _in_collections(text: str, lower: str) -> Iterator[KeyPlace]:
    """In a list or a dict of keys, such as `"api_keys": {"openai": "..."}`."""
    for collection in _COLLECTION.finditer(lower) if _has_any(lower, COLLECTIONS) else ():
        for item in _TEXT_IN_A_COLLECTION.finditer(text, *collection.span(1)):
            if _looks_like_a_key(item[1]):
                yield KeyPlace(*item.span(1))


def _has_any(text: str, words: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, words))


def _after_bearer(text: str, lower: str) -> Iterator[KeyPlace]:
    for match in _BEARER.finditer(lower) if "bearer " in lower else ():
        if _looks_like_a_key(value := _match_at(_WORD, text, match.end())):
            yield KeyPlace(match.end(), match.end() + len(value))


def _in_addresses(text: str) -> Iterator[KeyPlace]:
    for match in _PASSWORD_IN_AN_ADDRESS.finditer(text) if "@" in text else ():
        is_a_field = _STARTS_A_JSON_TEXT.search(text, max(0, match.start() - 40), match.start())
        if _looks_like_a_key(match[1]) or (is_a_field and not PLACEHOLDER.search(match[1])):
            yield KeyPlace(*match.span(1))


def _by_their_form(text: str) -> Iterator[KeyPlace]:
    for clue, pattern in _KNOWN_BY_THEIR_FORM.items():
        if clue in text:
            yield from (KeyPlace(*match.span(1)) for match in pattern.finditer(text))


def _looks_like_a_key(value: str) -> bool:
    return len(value) >= SHORTEST and _has_random_part(value, 8) and not PLACEHOLDER.search(value)


def _has_random_part(value: str, length: int) -> bool:
    """A stretch of at least this length that mixes letters and digits."""
    parts = re.findall(r"[A-Za-z0-9]+", value)
    return any(len(part) >= length and not part.isalpha() and not part.isdigit() for part in parts)


def _match_at(pattern: re.Pattern[str], text: str, place: int) -> str:
    match = pattern.match(text, place)
    return match[0] if match else ""


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
