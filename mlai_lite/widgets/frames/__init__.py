"""Drawing a frame in a tenth of the time of a new figure, with the same result.

Nearly all the cost of a small plot is in making its axes, laying them out and drawing their ticks.
So each frame rewinds one figure to its blank state (`rewind`), calls `draw` on it, and reuses any
layout (`layout`) and any axis (`axis`) that it has seen before. `svg` writes the rest.
"""
