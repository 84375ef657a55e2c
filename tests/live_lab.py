"""A real JupyterLab on the loopback address, for the browser tests and the slider benchmark."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import nbformat
import psutil

from mlai_lite.course import connection


class Lab:
    def __init__(self, folder, url, token):
        self.folder, self.url, self.token = folder, url, token

    def open(self, browser, name, cells=None, **page_options):
        """Open a notebook, first writing it if `cells` are given, and wait for its kernel."""
        if cells is not None:
            notebook = nbformat.v4.new_notebook(
                cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
                metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
            )
            nbformat.write(notebook, self.folder / name)
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 1000}} | page_options)
        page.set_default_timeout(60_000)
        page.goto(f"{self.url}lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}")
        wait_until_idle(page)
        return page


def wait_until_idle(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def command(page, name, **arguments):
    """Run one of JupyterLab's commands, and wait for it to finish."""
    page.evaluate(
        "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
        [name, arguments],
    )


def run_cell(page, index):
    page.evaluate("i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", index)
    command(page, "notebook:run-cell")
    return page.locator(".jp-Notebook .jp-Cell").nth(index)


def ask_kernel(page, expression):
    """Return the value of a Python expression in the notebook's kernel, by way of JSON."""
    reply = page.evaluate(
        """async (value) => {
            const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
            const request = {code: "", silent: true, user_expressions: {value}};
            return (await kernel.requestExecute(request).done).content.user_expressions.value;
        }""",
        f"__import__('json').dumps({expression}).encode().hex()",
    )
    if reply["status"] != "ok":
        raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
    return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))


@contextmanager
def serve(root, plain=False):
    """Run JupyterLab with all its files and settings under `root`, and stop it afterwards.

    It talks to the browser as `mlai-lite lab` does, unless it is `plain`.
    """
    folder = root / "notebooks"
    folder.mkdir()
    private = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(root / name) for name in private}
    environment.pop("MPLBACKEND", None)
    settings = root / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}', "utf-8")
    token = secrets.token_hex(16)
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={token}",
        f"--ServerApp.root_dir={folder}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *([] if plain else [connection.OPTION]),
    ]
    log = root / "server.log"
    with log.open("wb") as output:
        server = psutil.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 90
        while server.poll() is None and time.monotonic() < deadline:
            ports = [c.laddr.port for c in server.net_connections() if c.status == "LISTEN"]
            if ports and "is running at" in log.read_text(encoding="utf-8"):
                break
            time.sleep(0.1)
        else:
            raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
        yield Lab(folder, f"http://127.0.0.1:{ports[0]}/", token)
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()
