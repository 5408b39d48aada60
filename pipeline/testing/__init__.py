"""Guard behaviour in your own tests. The pytest fixtures are in `plugin`, which pytest loads by itself."""

from .assertions import Golden, assert_bisimilar, assert_preserves, assert_refines

__all__ = ["Golden", "assert_bisimilar", "assert_preserves", "assert_refines"]
