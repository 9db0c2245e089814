"""`python -m gputrace` is the command line."""

import os
import sys

from ._library import NATIVE

os.execv(NATIVE / "bin/gputrace", ["gputrace", *sys.argv[1:]])
