#!python
"""Starts the wheel's command. The launcher that auditwheel writes fails after `pip --user`."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

package = find_spec("colorsched")  # importing it would load NumPy
if package is None or package.origin is None:
    sys.exit("colorsched: this Python cannot find the package")
for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(Path(package.origin).with_name("colorsched"), sys.argv)
