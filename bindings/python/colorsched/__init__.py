"""Scatter updates with no locks, and the same bits every run.

>>> plan = Plan([[0, 1, 2], [1, 2, 3]])
>>> plan.scatter(numpy.ones((2, 3)))
array([1., 2., 2., 1.])
"""

from . import _c
from ._dynamic import DynamicPlan
from ._errors import DeviceError, Error, InputError, VerificationError
from ._files import Input, read
from ._matrix import MatrixPattern, matrix_pattern
from ._plan import Plan, PlanInfo, Schedule

__version__: str = _c.library.colorsched_version().decode()

__all__ = [
    "DeviceError",
    "DynamicPlan",
    "Error",
    "Input",
    "InputError",
    "MatrixPattern",
    "Plan",
    "PlanInfo",
    "Schedule",
    "VerificationError",
    "matrix_pattern",
    "read",
]
