"""A solver gets the task's sentence, a first look and the tools, and nothing else."""

from bench.miniwob.solvers import apps, clicks, drags, forms, widgets
from bench.miniwob.solvers.table import SOLVERS

__all__ = ["SOLVERS", "apps", "clicks", "drags", "forms", "widgets"]
