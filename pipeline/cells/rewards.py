"""How much of the time with feedback was rewarded, and what withheld the rest. That is not the time in target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...devices.store.reader import Updates
from ...models.cells import HIGH

REWARDED, UNDER, NO_SIGNAL = "rewarded", "under the threshold", "no signal"


def outcomes_of(updates: Updates) -> Counter[str]:
    """How many updates with feedback on had each outcome: one of the three above, or the cause that withheld it."""
    own = np.select([updates.value > HIGH, np.isnan(updates.value)], [REWARDED, NO_SIGNAL], UNDER)
    return Counter(np.where(updates.withheld != "", updates.withheld, own)[updates.is_on].tolist())


def reward_shares(outcomes: Mapping[str, int]) -> dict[str, Any]:
    """``rewarded``, which is None without feedback, and the share that each cause ``withheld``, the largest first."""
    total, causes = sum(outcomes.values()), Counter(outcomes).most_common()
    return {
        "rewarded": round(outcomes.get(REWARDED, 0) / total, 4) if total else None,
        "withheld": {name: round(count / total, 4) for name, count in causes if name not in (REWARDED, UNDER)},
    }
