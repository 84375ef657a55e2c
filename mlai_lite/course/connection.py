"""The link from Jupyter's server to the browser, which a slider needs to be prompt."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class Prompt(ZMQChannelsWebsocketConnection):
    """Sends each of a kernel's messages at once.

    By default a small message waits until the last is acknowledged, which a browser with nothing to
    say puts off for 40 ms. A slider waits for such a message before each move.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


OPTION = f"--ServerApp.kernel_websocket_connection_class={__name__}.{Prompt.__name__}"
