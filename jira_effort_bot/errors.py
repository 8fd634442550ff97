"""Foreseeable faults. Each message names the cause and, where there is one, the remedy."""


class BotError(Exception):
    """The work could not be done."""

    exit_code = 1


class InputError(BotError):
    """Bad settings or input: trying again will not help."""

    exit_code = 2
