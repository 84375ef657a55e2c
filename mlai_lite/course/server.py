"""Jupyter's server: starting one, and asking the student's own which notebooks they have open."""

import json
import os
import signal
import sysconfig
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener


def serve(folder: Path, first: str, *, port: int | None, browser: bool) -> None:
    """Run JupyterLab, for this computer only, until Ctrl-C. It moves on from a busy port."""
    # A "python3" kernel that the student once installed elsewhere would lack this package.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # So that `mlai-lite` works in JupyterLab's terminal, with no environment activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    import zmq
    from jupyterlab.labapp import LabApp  # slow to import, and --copy-only does without

    from mlai_lite.course import connection

    options = [
        connection.OPTION,
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{quote(first)}",
        "--ip=127.0.0.1",
        "--allow-root",  # the only user that many containers have
        "--log-level=ERROR",
        "--LabApp.log_level=ERROR",
        # These two would otherwise go to the network.
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    if zmq.has("curve"):  # so that others on a shared computer cannot read a kernel's output
        options.append("--MappingKernelManager.transport_encryption=auto")
    if port is not None:
        options.append(f"--port={port}")
    if not browser:
        options.append("--no-browser")
    server = LabApp.initialize_server(options)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Without a terminal, Jupyter leaves Ctrl-C as an exception, which can land anywhere.
        signal.signal(signal.SIGINT, lambda *_: server.stop(from_signal=True))
    print("Starting JupyterLab. Leave this window open as you work; Ctrl-C twice stops it.")
    if not server.identity_provider.token_generated:  # else Jupyter prints the address itself
        print(server.connection_url)
    server.start()


def open_notebooks(folder: Path) -> set[Path]:
    """The notebooks that have a kernel, in this user's servers that can reach `folder`."""
    from jupyter_server.serverapp import list_running_servers

    direct = build_opener(ProxyHandler({}))  # a token must not go through a proxy
    found: set[Path] = set()
    for server in list_running_servers():
        root = Path(server["root_dir"]).resolve()
        if folder.is_relative_to(root) or root.is_relative_to(folder):
            token = {"Authorization": f"token {server['token']}"}
            request = Request(f"{server['url']}api/sessions", headers=token)
            # A server that will not say still asks before it saves over a file that has changed.
            with suppress(OSError, ValueError), direct.open(request, timeout=5) as reply:
                found |= {root / session["path"] for session in json.load(reply)}
    return found
