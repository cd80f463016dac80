"""The `rnnviz` command under observation: what it does with the network goes to its log.

Nothing leaves the machine, whatever the server tries. The audit hook ends a call before it is made, and
Streamlit's two address look-ups are stand-ins.
"""

import sys

from streamlit import net_util

from rnnviz.cli.main import main
from rnnviz.serving import warm_up
from rnnviz.serving.scene import Scene

LOCAL = {"127.0.0.1", "::1", "localhost", None}


def note(event, host):
    print(f"NETWORK {event} {host}", file=sys.stderr, flush=True)


def audit(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    note(event, host)
    if host not in LOCAL:
        raise PermissionError(host)


def read(lesson, query, real=Scene.read):
    """A bug on demand, whose message quotes the visitor."""
    if "fail" in query:
        raise RuntimeError(query["fail"])
    return real(lesson, query)


if __name__ == "__main__":
    sys.addaudithook(audit)
    net_util.get_internal_ip = net_util.get_external_ip = lambda: note("look-up", "own-address")
    Scene.read = staticmethod(read)
    # The sliders' stops are most of the warm-up's time. No tab here asks for them, and test_warm_up.py checks them.
    warm_up.preparations = warm_up.slow_first_results = lambda *_: ()
    sys.exit(main())
