"""Scatter updates with no locks, and the same bits every run.

>>> plan = Plan([[0, 1, 2], [1, 2, 3]])
>>> plan.scatter(numpy.ones((2, 3)))
array([1., 2., 2., 1.])
"""

from . import _c
from ._bound import Bound, BoundUsage
from ._dynamic import DynamicPlan
from ._errors import BoundError, DeviceError, Error, InputError, VerificationError
from ._files import Input, read
from ._matrix import MatrixPattern, matrix_pattern
from ._order_free import scatter
from ._plan import Plan, PlanInfo, Schedule
from ._reductions import Extremum, dot
from ._reductions import max as max
from ._reductions import min as min
from ._reductions import sum as sum

__version__: str = _c.library.colorsched_version().decode()

# Without sum, min and max, so that `import *` does not hide the builtins.
__all__ = [
    "Bound",
    "BoundError",
    "BoundUsage",
    "DeviceError",
    "DynamicPlan",
    "Error",
    "Extremum",
    "Input",
    "InputError",
    "MatrixPattern",
    "Plan",
    "PlanInfo",
    "Schedule",
    "VerificationError",
    "dot",
    "matrix_pattern",
    "read",
    "scatter",
]
