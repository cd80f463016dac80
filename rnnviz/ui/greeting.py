"""What a server does once it listens: print its addresses, and open the browser on a desktop."""

import ipaddress
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import streamlit as st

from rnnviz.ui.links import base_path

EVERY_ADDRESS = ("0.0.0.0", "::")
CONTAINER_FILES = (Path("/.dockerenv"), Path("/run/.containerenv"))  # Docker's, and Podman's
CONTAINER_VARIABLES = ("container", "KUBERNETES_SERVICE_HOST")
VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox")


def in_container() -> bool:
    return any(map(Path.exists, CONTAINER_FILES)) or any(map(os.environ.get, CONTAINER_VARIABLES))


def has_desktop() -> bool:
    """Whether a browser would appear in front of whoever started the server.

    A container has a desktop only if it was given both a display and a `BROWSER`.
    """
    if sys.platform in ("win32", "darwin"):
        display = "SSH_CONNECTION" not in os.environ
    else:
        display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return display and (bool(os.environ.get("BROWSER")) or not in_container())


def network_addresses() -> dict[str, str]:
    """This computer's IPv4 addresses that another could reach, each with its adapter. Nothing is sent to find them."""
    try:
        connected = {name for name, state in psutil.net_if_stats().items() if state.isup}
        adapters = psutil.net_if_addrs()
    except OSError:  # a sandbox may forbid the question
        return {}
    found = {
        ipaddress.ip_address(entry.address): name
        for name, entries in adapters.items()
        if name in connected and not name.lower().startswith(VIRTUAL_ADAPTERS)
        for entry in entries
        if entry.family == socket.AF_INET
    }
    return {str(address): name for address, name in found.items() if not (address.is_loopback or address.is_link_local)}


def home_page(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    name = "localhost" if host in ("127.0.0.1", *EVERY_ADDRESS) else f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}:{st.get_option('server.port')}{base_path()}/"


def for_others(host: str) -> list[str]:
    """The lines that say how a phone or another computer gets in."""
    if host in ("localhost", "::1") or host.startswith("127."):
        return ["Only this computer can open it. To let phones in, start it with --host 0.0.0.0."]
    if host not in EVERY_ADDRESS:
        return ["Phones and other computers on the same network can open that address too."]
    addresses = [f"  {home_page(address)}  ({adapter})" for address, adapter in network_addresses().items()]
    if not addresses:
        return ["No network was found, so there is no address for phones yet."]
    advice = "Present from that address, so that the links and QR codes that you share carry it."
    if in_container():
        advice = "That is a container's network. From outside it, use the host's address and the published port."
    return ["Phones and other computers on the same network can open", *addresses, advice]


def open_browser(url: str) -> None:
    """Open the default browser, or `BROWSER`, from a process of its own: silent, and not ended by our Ctrl-C."""
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}  # with TERM, lynx would do
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    subprocess.run(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def greet() -> None:
    """Prints the addresses and opens the browser. Call it once the port is bound: Streamlit may take another."""
    host = st.get_option("server.address") or EVERY_ADDRESS[0]
    first_page = home_page(host)
    lines = [f"rnnviz is running at {first_page}"]
    if os.environ.get("RNNVIZ_LECTURE"):
        first_page += "lecture"
        lines.append(f"Your lecture is at {first_page}")
    print("", *lines, *for_others(host), "Press Ctrl-C to stop it.", "", sep="\n", flush=True)
    if has_desktop() and not st.get_option("server.headless"):
        threading.Thread(target=open_browser, args=[first_page], daemon=True).start()
