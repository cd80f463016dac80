import os
import re
import subprocess

import pytest

from rnnviz.core.settings import spelled
from rnnviz.serving.limits import Limits
from tests.servers import RNNVIZ, ROOT
from tests.serving.parts import PATIENCE


def test_each_limit_comes_from_its_variable():
    given = {"workers": 3, "visitors": 7, "queue": 5, "max_seconds": 2.5, "memory_mb": 50, "cache_mb": 0}
    given |= {"prepare": "off", "uploads": "off"}
    environment = {f"RNNVIZ_{name.upper()}": f" {value} ".upper() for name, value in given.items()}
    site = "https://example.org/Course"
    assert dict(Limits.from_environment(environment | {"RNNVIZ_PUBLISHED_URL": site})) == given | {
        "published_url": site
    }


def test_an_empty_variable_means_the_default():
    assert Limits.from_environment({"RNNVIZ_QUEUE": "", "QUEUE": "1"}) == Limits()


@pytest.mark.parametrize(
    ("variable", "value", "allowed"),
    [
        ("RNNVIZ_WORKERS", "0", "a whole number from 1 to 64"),
        ("RNNVIZ_WORKERS", "1.5", "a whole number from 1 to 64"),
        ("RNNVIZ_VISITORS", "many", "a (whole )?number from 1"),
        ("RNNVIZ_QUEUE", "-1", "a whole number from 1"),
        ("RNNVIZ_MAX_SECONDS", "nan", "a number from 1"),
        ("RNNVIZ_CACHE_MB", "inf", "a number from 0"),
        ("RNNVIZ_CACHE_MB", "1GB", "a number from 0"),
        ("RNNVIZ_UPLOADS", "false", "one of on, off"),
        ("RNNVIZ_PUBLISHED_URL", "example.org/rnn", "an address that begins with https://"),
        ("RNNVIZ_PUBLISHED_URL", "javascript:alert(1)//http://a", "an address that begins with https://"),
        ("RNNVIZ_PUBLISHED_URL", "https://", "an address that begins with https://"),
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(variable, value, allowed):
    with pytest.raises(ValueError, match=f"^{variable} must be {allowed}.*not `{re.escape(value)}`"):
        Limits.from_environment({variable: value})


def test_a_bad_value_stops_the_server_with_one_line():
    environment = {**os.environ, "RNNVIZ_QUEUE": "lots"}
    ended = subprocess.run(RNNVIZ, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode != 0
    [line] = ended.stderr.splitlines()
    assert "RNNVIZ_QUEUE must be" in line


def test_the_manual_lists_every_variable_with_its_default():
    rows = dict(re.findall(r"^\| `RNNVIZ_(\w+)` \| (.*?) \|", (ROOT / "docs/capacity.md").read_text("utf-8"), re.M))
    assert set(rows) == {name.upper() for name in Limits.specs()}
    for name, default in Limits():
        if name != "workers":  # which depends on the machine
            assert rows[name.upper()].strip("`") == (spelled(default) or "none")
