"""`python -m mlai_lite` is the `mlai-lite` command, for when that is not on the PATH."""

import sys

from mlai_lite.course.cli import main

if __name__ == "__main__":
    sys.exit(main())
