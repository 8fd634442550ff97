"""Talking to the admin. With --yes, each question takes its default or fails for want of one."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import click

from jira_effort_bot.errors import InputError
from jira_effort_bot.job.wording import listing, printable

SHOWN = 30

T = TypeVar("T")


def say(text: str = "", *, lead: str = "") -> None:
    """One paragraph, which may hold text from Jira. At a terminal it wraps under its `lead`."""
    lines = [printable(text)]
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 110) - len(click.unstyle(lead)), 30)
        lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
    click.echo(lead + ("\n" + " " * len(click.unstyle(lead))).join(lines))


@dataclass(frozen=True)
class Dialog:
    yes: bool

    def confirm(self, question: str, *, default: bool = True) -> bool:
        return self.yes or _answer(lambda: click.confirm(printable(question), default=default))

    def choose(self, question: str, options: Mapping[int, str], remedy: str) -> int:
        """By number. Typing part of a name narrows a long list."""
        if self.yes:
            candidates = listing([f"{key}: {name}" for key, name in options.items()], SHOWN)
            raise InputError(printable(f"{question} The candidates are {candidates}. {remedy}"))
        shown = options
        while True:
            for key, name in list(shown.items())[:SHOWN]:
                say(name, lead=f"{key:>6}  ")
            if len(shown) > SHOWN:
                say(f"and {len(shown) - SHOWN:,} more. Type part of a name to see fewer.")
            typed = _answer(lambda: str(click.prompt(printable(question), prompt_suffix=" ")))
            typed = typed.strip().casefold()
            if typed in map(str, options):
                return int(typed)
            shown = {key: name for key, name in options.items() if typed in name.casefold()}
            say("Type its number." if shown else "Type one of these numbers.")
            shown = shown or options


def _answer(ask: Callable[[], T]) -> T:
    try:
        return ask()
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        raise InputError("There is no terminal to answer from. Add --yes.") from None
