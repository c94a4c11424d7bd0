from glassloop.runtime.node_cache import MOST_RESULTS, NodeCache


def test_a_cache_keeps_only_the_newest_results():
    cache, keys = NodeCache(), [(("node",), str(number)) for number in range(MOST_RESULTS + 1)]
    for key in keys:
        cache.set({key: ("result", None)})
    assert list(cache.get(keys)) == keys[1:]


def test_each_person_has_a_cache_and_only_the_latest_are_kept(chat):
    cache_of = chat.workspace.engine_for(chat.setup).node_cache
    first = cache_of("ada", chat.setup)
    assert cache_of("ada", chat.setup) is first is not cache_of("bo", chat.setup)
    for number in range(64):
        cache_of(str(number), chat.setup)
    assert cache_of("ada", chat.setup) is not first
