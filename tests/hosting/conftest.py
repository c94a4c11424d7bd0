from tests.store.fixtures import copy, postgres, postgres_url  # noqa: F401
