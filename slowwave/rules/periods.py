"""ISO weeks in a space's zone."""

from datetime import UTC, datetime, timedelta, tzinfo


def week_of(time: datetime, zone: tzinfo) -> str:
    year, week, _ = time.astimezone(zone).isocalendar()
    return f"{year}-W{week:02}"


def week_span(week: str, zone: tzinfo) -> tuple[datetime, datetime]:
    monday = datetime.fromisocalendar(int(week[:4]), int(week[6:]), 1).replace(tzinfo=zone)
    return monday.astimezone(UTC), (monday + timedelta(days=7)).astimezone(UTC)
