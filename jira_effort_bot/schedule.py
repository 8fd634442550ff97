"""The `schedule` setting as an APScheduler trigger that means what cron means.

APScheduler's own reading counts weekdays from Monday and needs both day fields to match.
"""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim, CronSimError

from jira_effort_bot.errors import InputError

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Cron(BaseTrigger):  # type: ignore[misc]
    """A fixed time that a clock change skips fires just after it; one that it repeats, once."""

    def __init__(self, expression: str, zone: ZoneInfo) -> None:
        self._expression = expression
        self._zone = zone

    def after(self, moment: float) -> float:
        """The first firing later than `moment`."""
        start = datetime.fromtimestamp(moment, self._zone)
        # From within a repeated hour, the first answers may lie in its earlier pass.
        times = (time.timestamp() for time in CronSim(self._expression, start))
        return next(time for time in times if time > moment)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return datetime.fromtimestamp(self.after((previous_fire_time or now).timestamp()), UTC)


def cron_trigger(schedule: str, timezone: str) -> Cron:
    """Five fields as in a crontab, or six with the seconds first, or a word such as @daily."""
    expression = schedule.strip().lower()
    expression = _SHORTHANDS.get(expression, expression)
    expression = re.sub(r"(?<!sun)(?<!0)-sun", "-7", expression)
    try:
        trigger = Cron(expression, ZoneInfo(timezone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f'timezone "{timezone}" is unknown. Use a name such as "Europe/Berlin".'
        ) from None
    try:
        trigger.after(datetime.now(UTC).timestamp())
    except (CronSimError, StopIteration) as error:
        raise InputError(
            f'schedule "{schedule}" cannot be used: {str(error).lower() or "it never comes"}. '
            'Give minute, hour, day of month, month and day of week, as in "0 2 * * *".'
        ) from None
    return trigger
