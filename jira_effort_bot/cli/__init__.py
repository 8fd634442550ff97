"""The command line. Commands import what they need late, so that --help and status start fast."""

import importlib
import pkgutil

from jira_effort_bot.cli.common import main

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["main"]
