"""The machine's own nginx, running deploy/nginx.conf.template in front of servers on loopback."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tests.servers import ROOT, free_port, lacking

TEMPLATE = ROOT / "deploy" / "nginx.conf.template"
PLACEHOLDER = re.compile(r"\$\{(\w+)\}")

# What docs/deployment.md asks of a campus's own HTTPS proxy.
HTTPS_FRONT = """
pid nginx.pid; error_log stderr; events {}
http {
    access_log off;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; scgi_temp_path d; uwsgi_temp_path e;
    server {
        listen ${PROXY_LISTEN} ssl;
        ssl_certificate ${FOLDER}/certificate.pem;
        ssl_certificate_key ${FOLDER}/key.pem;
        location / {
            proxy_pass ${BEHIND};
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto https;
        }
    }
}
"""


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not path or os.name == "nt":
        lacking(f"The tests of the replicas need Linux or macOS, with {name} on PATH.")
    return path


@contextmanager
def nginx(template, **variables):
    """Gives its host and port."""
    command, port = program("nginx"), free_port()
    variables["PROXY_LISTEN"] = f"127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(PLACEHOLDER.sub(lambda found: variables[found[1]], template))
        # Root's workers would become nobody, who may not enter the folder.
        directives = "daemon off;" + (" user root;" if os.geteuid() == 0 else "")
        process = subprocess.Popen([command, "-p", folder, "-c", "nginx.conf", "-g", directives])
        try:
            while True:
                assert process.poll() is None, "nginx refused its configuration"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield variables["PROXY_LISTEN"]
        finally:
            process.terminate()
            process.wait()


@contextmanager
def proxy(urls, base_path="/rnn/"):
    """Gives its origin."""
    with nginx(
        TEMPLATE.read_text("utf-8"),
        PROXY_BASE_PATH=base_path,
        PROXY_REPLICAS=" ".join(f"server {urlsplit(url).netloc};" for url in urls),
        NGINX_LOCAL_RESOLVERS="127.0.0.1",  # never asked, since the replicas are given by address
    ) as address:
        yield f"http://{address}"


@contextmanager
def https_front(origin):
    """Gives its origin. The certificate is self-signed."""
    with tempfile.TemporaryDirectory() as folder:
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out certificate.pem"
        subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
        with nginx(HTTPS_FRONT, FOLDER=folder, BEHIND=origin) as address:
            yield f"https://{address}"
