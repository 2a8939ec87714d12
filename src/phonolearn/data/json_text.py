"""JSON that every language can read."""

import json
import math
from typing import Any


def to_json_text(value: Any) -> str:
    """JSON has no infinity, so the log-likelihood of impossible data is null."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return json.dumps(_finite(value), ensure_ascii=False, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_finite, value)]
    return None if isinstance(value, float) and math.isinf(value) else value
