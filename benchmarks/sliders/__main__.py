"""Time the sliders, and print Markdown tables.

python -m benchmarks.sliders [browser | notebooks]
"""

import argparse

from benchmarks.sliders import browser, notebooks

JOBS = {"notebooks": notebooks.main, "browser": browser.main}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("job", nargs="?", choices=JOBS, help="default: both")
job = parser.parse_args().job
for name in [job] if job else JOBS:
    JOBS[name]()
