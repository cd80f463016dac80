"""Reading and serving published sites, for tests and benchmarks."""

import json
import re
from contextlib import contextmanager

from rnnviz.publishing.packing import SAME, unpack
from tests.deploy.proxy import nginx

NGINX = """
worker_processes auto; worker_rlimit_nofile 16384; pid nginx.pid; error_log stderr; events { worker_connections 8192; }
http {
    access_log off; sendfile on; keepalive_timeout 300;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; scgi_temp_path d; uwsgi_temp_path e;
    types { text/html html; text/javascript js; font/woff2 woff2; text/plain txt; }
    gzip on; gzip_types text/javascript;
    server { listen ${PROXY_LISTEN} backlog=4096; location "/~prof/week 13/" { alias "${SITE}/"; } }
}
"""


@contextmanager
def hosted(site):
    """Gives the site's address, under a sub-path."""
    with nginx(NGINX, SITE=str(site.absolute())) as address:
        yield f"http://{address}/~prof/week%2013/"


def contents_of(site):
    return json.loads(re.search(r'id="contents">(.*?)</script>', (site / "index.html").read_text("utf-8"))[1])


def lectures_of(site):
    files = contents_of(site)["lectures"]
    return {name: json.loads(unpack((site / file).read_bytes())[0]) for name, file in files.items()}


def restored(value, base):
    if value == SAME:
        return base
    if isinstance(value, dict) and isinstance(base, dict):
        return {key: restored(each, base.get(key)) for key, each in value.items()}
    if isinstance(value, list) and isinstance(base, list):
        return [*map(restored, value, base), *value[len(base) :]]
    return value


def boards_of(site, step):
    """Each published (changes, board) of a step."""
    for file, held in step["files"].items():
        lines = [json.loads(line) for line in unpack((site / file).read_bytes())]
        yield from zip(held, (restored(line, lines[0]) for line in lines), strict=True)


def snapshot(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
