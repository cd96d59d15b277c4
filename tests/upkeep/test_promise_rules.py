from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from slowwave.promises.detection import is_about, promises_in, reports_act
from slowwave.text.deadlines import deadline_in

WEDNESDAY = datetime(2025, 3, 12, 10, tzinfo=UTC)


def promised(text):
    return promises_in(text, WEDNESDAY, UTC)


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("by Friday", "03-14 23:59"),
        ("by Wednesday", "03-12 23:59"),
        ("on Monday", "03-17 23:59"),
        ("next Friday", "03-21 23:59"),
        ("by Tuesday next week", "03-18 23:59"),
        ("tomorrow at 3pm", "03-13 15:00"),
        ("by 9am", "03-13 09:00"),
        ("by 17:30", "03-12 17:30"),
        ("before noon", "03-12 12:00"),
        ("in two hours", "03-12 12:00"),
        ("within 3 days", "03-15 23:59"),
        ("next week", "03-23 23:59"),
        ("by the end of the month", "03-31 23:59"),
        ("by April 2nd", "04-02 23:59"),
        ("on 2 April", "04-02 23:59"),
        ("by the 5th", "04-05 23:59"),
        ("by 2025-06-01", "06-01 23:59"),
        ("週五前", "03-14 23:59"),
        ("下周一", "03-17 23:59"),
        ("明天下午三點前", "03-13 15:00"),
        ("后天", "03-14 23:59"),
        ("三天內", "03-15 23:59"),
        ("4月15日之前", "04-15 23:59"),
        ("月底前", "03-31 23:59"),
    ],
)
def test_a_deadline_is_read_against_the_time_it_was_said(words, due):
    assert f"{deadline_in(words, WEDNESDAY, UTC).due:%Y-%m-%d %H:%M}" == f"2025-{due}"


@pytest.mark.parametrize(
    "words",
    ["soon", "Friday's log", "today's build", "last Friday", "by February 31", "by 27:00", "on the 3rd line", "上週五"],
)
def test_other_times_are_no_deadline(words):
    assert deadline_in(words, WEDNESDAY, UTC) is None


def test_a_day_ends_in_the_zone_of_the_space():
    late = datetime(2025, 3, 12, 20, tzinfo=UTC)  # Thursday in Taipei
    assert deadline_in("tomorrow", late, ZoneInfo("Asia/Taipei")).due == datetime(2025, 3, 14, 15, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "recipient", "dated"),
    [
        ("I'll send it by Friday.", None, True),
        ("Thanks! I will email Priya the contract.", "Priya", False),
        ("I'll review the draft on Monday.", None, True),
        ("I'll repaint the fence by the end of the week.", None, True),
        ("Tomorrow I’ll finish the slides.", None, True),
        ("We'll get back to you with a price.", "you", False),
        ("I promise to pay the landlord on Monday.", "the landlord", True),
        ("I'll run the tests and then I'll send you the report.", "you", False),
        ("I'm going to send you the invoice on Monday.", "you", True),
        ("Sure. Will send the slides by Thursday.", None, True),
        ("I can get that done by Wednesday.", None, True),
        ("Let me get back to you tomorrow 5pm.", "you", True),
        ("I'll finish the migration before Monday's standup.", None, True),
        ("I'll send the file to bo@example.com.", "bo@example.com", False),
        ("我週五前把報價寄給你。", "你", True),
        ("我会在明天完成报告", None, True),
        ("我會把合約寄給小王。", "小王", False),
        ("好的，下週一我回覆您。", "您", True),
    ],
)
def test_a_promise_has_a_recipient_or_a_deadline(text, recipient, dated):
    [promise] = promised(text)
    assert (promise.recipient, promise.due_at is not None) == (recipient, dated)
    assert promise.quote in text


@pytest.mark.parametrize(
    "text",
    [
        "I'll run the tests.",
        "Now I'll call the API and read Friday's log.",
        "I'll call Parser.run() with the new flag.",
        "I'll show you how it works.",
        "Now I'll send a POST to Stripe.",
        "I'll call the function with None.",
        "I'll share my findings with you below.",
        "I can send you the link.",
        "Let me send you the link.",
        "I'm going to run a marathon next month.",
        "Cy will send it by Friday.",
        "我會給你一個範例。",
        "I'll let you decide.",
        "I will search for nonstop flights on May 6th.",
        "I'll book a room for tomorrow.",
        "I'll transfer you to a colleague.",
        "I'll be in Lyon on Friday.",
        "I will not send it by Friday.",
        "Maybe I'll send it by Friday.",
        "If it passes, I'll send you the link.",
        "Do you think I'll finish it by Friday?",
        'Bo wrote "I will send the quote by Friday" in the ticket.',
        "> I'll send it by Friday.",
        "```\nprint('I will send it by Friday')\n```",
        "我會先跑測試。",
        "我週五寄給你了。",
        "如果有空，我明天會寄給你。",
        "我明天不會寄給你。",
        "請你明天寄給我。",
        "I'll get back to you soon.",
        "我今天整理報告。",
    ],
)
def test_narration_doubt_and_quotation_promise_nothing(text):
    assert promised(text) == []


@pytest.mark.parametrize(
    ("promise", "report", "by_promiser", "kept"),
    [
        ("I'll send Bo the quote by Friday.", "I emailed the quote this morning.", True, True),
        ("I'll send Bo the quote by Friday.", "Sent it.", True, True),
        ("I'll send Bo the quote by Friday.", "Thanks, got the quote.", False, True),
        ("I'll call Bo tomorrow.", "I called Bo.", True, True),
        ("I'll fix the login bug by Monday.", "The login bug is fixed.", True, True),
        ("我週五前把報價寄給你。", "報價已經寄出了。", True, True),
        ("我週五前把報價寄給你。", "收到報價了，謝謝。", False, True),
        ("I'll send Bo the quote by Friday.", "I haven't sent the quote.", True, False),
        ("I'll send Bo the quote by Friday.", "I sent the invoice.", True, False),
        ("I'll send Bo the quote by Friday.", "I sent the quote to Cy.", True, False),
        ("I'll send Bo the quote by Friday.", "Cy sent the quote.", True, False),
        ("I'll send Bo the quote by Friday.", "I finished the quote.", True, False),
        ("I'll send Bo the quote by Friday.", "The quote will be sent soon.", True, False),
        ("I'll send Bo the quote by Friday.", "I sent the quote.", False, False),
        ("我週五前把報價寄給你。", "報價還沒寄。", True, False),
        ("我週五前把報價寄給你。", "發票已經寄出了。", True, False),
    ],
)
def test_only_a_report_of_the_promised_act_shows_that_it_was_kept(promise, report, by_promiser, kept):
    [made] = promised(promise)
    assert (reports_act(report, made.act, by_promiser) and is_about(report, made, by_promiser, True)) == kept
