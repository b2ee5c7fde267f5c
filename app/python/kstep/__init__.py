"""Step through k-means and Gaussian-mixture EM, and check your own. docs/python.md is the manual.

The package drives the kstep program, which it finds through the variable KSTEP and then on PATH. `Trace`
needs no program, and works on any system.
"""

from ._commands import check, fit
from ._errors import InputError, KstepError, KstepWarning, MachineError
from ._results import CheckResult, Fields, Run, Step
from ._sklearn import sklearn_steps
from ._windows import View, show, watch
from .trace import Trace

__version__ = "0.2.0"

__all__ = [
    "CheckResult",
    "Fields",
    "InputError",
    "KstepError",
    "KstepWarning",
    "MachineError",
    "Run",
    "Step",
    "Trace",
    "View",
    "check",
    "fit",
    "show",
    "sklearn_steps",
    "watch",
]
