"""Reads a server's Prometheus page."""

import urllib.request
from http.client import HTTPException

_TIMEOUT_SECONDS = 2
# A proxy from the environment would not reach a local port.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class MetricsPage:
    """One reading. A page that does not answer has no samples."""

    def __init__(self, url: str) -> None:
        try:
            with _OPENER.open(url, timeout=_TIMEOUT_SECONDS) as response:
                self._lines = response.read().decode(errors="replace").split("\n")
        except (OSError, HTTPException):
            self._lines = []

    def values(self, metric: str, /, **labels: str) -> list[float]:
        """The samples of `metric` that have these labels, among others."""
        pairs = [f'{name}="{value}"' for name, value in labels.items()]
        return [
            float(line.rpartition(" ")[2])
            for line in self._lines
            if line.startswith(metric + "{") and all(pair in line for pair in pairs)
        ]
