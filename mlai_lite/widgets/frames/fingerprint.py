"""Telling whether an axis would look the same as one that has been drawn before."""

import hashlib
import io
import pickle
from types import FunctionType
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import CallbackRegistry
from matplotlib.figure import FigureBase
from matplotlib.transforms import BboxBase, Transform, TransformNode

# Code from these does the same thing every time. The reader's own may depend on anything.
PREDICTABLE = {"matplotlib", "numpy", "builtins", "copyreg", "datetime", "functools"}
SURROUNDINGS = (FigureBase, Axes, Axis, CallbackRegistry, RendererBase)
PROBES = np.array([[0.25, 0.5], [0.75, 0.125], [0.875, 0.625]])


class Fingerprinter(pickle.Pickler):
    """Writes down every attribute of an artist, and of its parts, but not what surrounds it."""

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, TransformNode):
            return tuple, (_effect(item),)
        if isinstance(item, SURROUNDINGS):
            return tuple, ()
        if isinstance(item, np.ndarray) and type(item) is np.ndarray:
            return tuple, ((item.shape, item.tolist()),)
        code = item if isinstance(item, FunctionType | type) else type(item)
        if code.__module__.partition(".")[0] not in PREDICTABLE:
            raise pickle.PicklingError
        return NotImplemented


def _effect(node: Any) -> tuple[Any, ...]:
    """Return what a transform does, since its attributes are mostly caches."""
    if isinstance(node, BboxBase):
        return (node.get_points().tobytes(),)
    if not isinstance(node, Transform):
        return ()
    if node.is_affine:
        return (node.get_matrix().tobytes(),)
    if node.input_dims == 1:  # A scale, such as the logarithm.
        return type(node), {**vars(node), "_parents": None, "_invalid": None}
    with np.errstate(all="ignore"):
        return (node.transform(PROBES).tobytes(),)


def fingerprint(axis: Any) -> bytes | None:
    """Return bytes that differ whenever the axis would look different, or None if unsure."""
    ax = axis.axes
    aligned = ax.figure._align_label_groups.get(axis.axis_name, ())
    if ax.name != "rectilinear" or ax in aligned:
        return None
    spines = [spine for spine in ax.spines.values() if spine.axis is axis]
    limits = axis.get_view_interval(), axis.get_minpos() if axis.get_scale() != "linear" else 0
    record = io.BytesIO()
    try:
        Fingerprinter(record).dump((type(axis), vars(axis), spines, limits))
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return hashlib.blake2b(record.getvalue()).digest()
