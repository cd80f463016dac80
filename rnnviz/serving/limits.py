"""The server's limits. Each is an environment variable: its name in capitals, after RNNVIZ_."""

import os
import re
from collections.abc import Mapping
from typing import Literal, Self

from rnnviz.core.settings import BadSettings, BaseSettings, quoted, setting

WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+([/?#].*)?", re.IGNORECASE)


class Limits(BaseSettings):
    workers: int = setting(min(os.cpu_count() or 1, 4), "Workers", "Threads that compute.", 1, 64)
    visitors: int | None = setting(None, "Visitors", "Most visitors active in a minute.", 1, 100_000, none="no ceiling")
    queue: int = setting(40, "Queue", "First results that may wait for the pool; the next is told busy.", 1, 10_000)
    max_seconds: float = setting(300.0, "Work", "Estimated seconds of one core for one request.", 1, 100_000)
    memory_mb: float = setting(700.0, "Memory", "Estimated megabytes for all requests together.", 10, 1_000_000)
    cache_mb: float = setting(128.0, "Cache", "Megabytes of finished results kept for all visitors.", 0, 100_000)
    prepare: Literal["on", "off"] = setting("on", "Prepare", "Whether each lesson's opening is computed at start.")
    uploads: Literal["on", "off"] = setting("on", "Uploads", "Whether the server takes files at all.")
    published_url: str = setting("", "Published site", "Where the busy page sends those whom it turns away.", 0, 2000)

    def check_together(self) -> None:
        if self.published_url.strip() and not WEB_ADDRESS.fullmatch(self.published_url.strip()):
            message = f"must be an address that begins with https:// or http://, not {quoted(self.published_url)}."
            raise BadSettings(f"published_url {message}", "published_url")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        variables = {name: f"RNNVIZ_{name.upper()}" for name in cls.specs()}
        try:
            return cls.checked({name: environment[key] for name, key in variables.items() if environment.get(key)})
        except BadSettings as error:
            name = error.names[0]
            raise ValueError(str(error).replace(name, variables[name], 1)) from None
