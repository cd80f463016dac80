"""The image's health check: exits with 0 if the server answers, on the port and sub-path that it was given."""

import os
import sys
from http.client import HTTPConnection


def problem() -> str | None:
    base = f"/{os.environ.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/')}".rstrip("/")
    connection = HTTPConnection("127.0.0.1", int(os.environ["STREAMLIT_SERVER_PORT"]), timeout=8)
    try:
        connection.request("GET", f"{base}/_stcore/health")
        status = connection.getresponse().status
    except OSError as error:
        return f"The server does not answer: {error}"
    return None if status == 200 else f"The server answers {status}"


if __name__ == "__main__":
    sys.exit(problem())
