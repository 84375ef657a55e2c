"""The bridge to pods, a catalogue of open data sets that downloads each on first use."""

import difflib
import inspect
import logging
import traceback
from types import ModuleType
from typing import Any


def from_pods(name: str, **options: Any) -> dict[str, Any]:
    """Return `pods.datasets.<name>(**options)`: a dict, usually with "X" and "Y".

    On first use pods shows the licence, asks for consent and downloads the data. After that it
    reads its cache, which is ~/ods_data_cache unless ~/.ods_user.cfg names another folder.
    """
    pods = _import_pods()
    loaders = {
        function.__name__: function
        for function in vars(pods.datasets).values()
        if inspect.isfunction(function) and function.__module__ == "pods.datasets"
    }
    if name not in loaders:
        close = difflib.get_close_matches(str(name), loaders)
        raise ValueError(
            f"pods has no data set called {name!r}. "
            f"{'The nearest are' if close else 'It has'}: {', '.join(close or sorted(loaders))}."
        )
    try:
        data: dict[str, Any] = loaders[name](**options)
    except Exception as error:
        # pods raises the same few types for everything, so go by where it was at the time.
        steps = {step.name for step in traceback.extract_tb(error.__traceback__)}
        if "prompt_stdin" in steps:
            raise RuntimeError(
                f"pods needs your consent to download {name!r}, and has no way to ask for it here. "
                f"Run datasets.from_pods({name!r}) once in a notebook or terminal, and answer yes."
            ) from None
        if "download_url" in steps and not isinstance(error, PermissionError):
            raise ConnectionError(
                f"pods could not download {name!r}, and has no copy in {pods.access.DATAPATH}. "
                "Check your network connection. Without one, datasets.olympic_marathon_men() and "
                f"datasets.mauna_loa() still work. pods said: {error}"
            ) from None
        if "Permission to download" in str(error):
            raise PermissionError(
                f"{name!r} was not downloaded, because the answer was not yes. "
                "Run this again to be asked again."
            ) from None
        raise
    return data


def _import_pods() -> ModuleType:
    """Import pods without letting it send all of the user's logging to a file of its own."""
    # Its call to logging.basicConfig does nothing if the root logger has a handler.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        import pods
    finally:
        logging.root.removeHandler(placeholder)
    module: ModuleType = pods
    return module
