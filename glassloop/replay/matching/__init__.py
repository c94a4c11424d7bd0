"""Whether two requests or values are the same, what may be ignored in them, and where they differ."""

from .matchers import LOADED_BEFORE, JsonMatcher, Matcher, lenient_matcher, usual_matcher

__all__ = ["LOADED_BEFORE", "JsonMatcher", "Matcher", "lenient_matcher", "usual_matcher"]
