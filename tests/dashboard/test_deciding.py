"""Who may decide in the page, what undo means, and the same review in a terminal."""

import re

import pytest
from dashboard.hostile import text_of
from support import column, eventually, snapshot_of

from slowwave import Memory
from slowwave.cli import interview
from slowwave.dashboard import desk
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.model.errors import BadInputError, StaleError


def entry(memory, words):
    return memory.review(contains=words).items[0].id


def rules(memory):
    return sorted(rule.text for rule in constraints_in_force(snapshot_of(memory), None))


def post(client, headers=None, key=None, **form):
    key = client.server.desk.secret if key is None else key
    return client.post("/review", params={"key": key}, data=form, headers=headers)


def test_deciding_needs_the_secret_the_pages_own_origin_and_the_permission(morning, home, serve):
    client, accept = serve(morning, deciding=True), {"do": "accept", "sort": "rule", "id": entry(morning, "refund")}
    foreign = [
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "a.test"},
    ]
    refused = [post(client, key=key, **accept) for key in ("", "guess", "é")]
    assert {answer.status_code for answer in (*refused, *(post(client, each, **accept) for each in foreign))} == {403}
    for answer in (*refused, client.get("/review"), client.get("/review?key=guess")):
        assert client.server.desk.secret not in answer.text and 'method="post"' not in answer.text

    helper = serve(Memory(home, token=morning.grant("helper", ["read", "observe"]).token), deciding=True)
    assert "lacks the maintain permission" in text_of(post(helper, **accept).text)
    offered = re.findall(r'name="sort" value="(\w+)"', helper.get(helper.server.address.replace("/?", "/review?")).text)
    assert set(offered) == {"watch", "promise"}
    for each in (client, helper):
        each.server.desk.store_all()
    assert rules(morning) == []


def test_a_choice_that_cannot_be_stored_is_refused_at_once(morning, serve):
    client, rule = serve(morning, deciding=True), entry(morning, "refund")
    for form, cause in [
        ({"sort": "rule"}, "Tick the entries"),
        ({"sort": "rule", "id": rule, "words": " "}, "The text is empty"),
        ({"sort": "rule", "id": [rule, "gone"]}, "gone no longer awaits"),
        ({"sort": "conflict", "id": entry(morning, "studio")}, "not offered"),
        ({"sort": "other", "id": rule}, "not offered"),
    ]:
        assert cause in text_of(post(client, do="accept", **form).text)
    assert client.server.desk.held(morning._session) == []


def test_a_choice_is_stored_when_its_time_is_up_or_the_server_stops(morning, serve, monkeypatch):
    client = serve(morning, deciding=True)
    for _ in range(2):  # a double click
        assert post(client, do="accept", sort="rule", id=entry(morning, "refund")).status_code == 303
    assert post(client, do="reject", sort="rule", id=entry(morning, "refund")).status_code == 409
    [held] = client.server.desk.held(morning._session)
    monkeypatch.setattr(desk, "UNDO_SECONDS", 0)
    post(client, do="accept", sort="rule", id=entry(morning, "prices"))
    assert eventually(lambda: rules(morning)) == ["Never quote prices."]
    client.server.shutdown()
    client.server.server_close()
    assert rules(morning) == ["Always refund in full.", "Never quote prices."]
    with pytest.raises(StaleError, match="already stored"):
        client.server.desk.undo(held.ticket)


def test_a_late_failure_is_told_and_what_stands_can_be_changed(morning, serve):
    def decide(**form):
        assert post(client, **form).status_code == 303
        post(client, do="store")

    client, lesson = serve(morning, deciding=True), entry(morning, "thermocouple")
    post(client, do="reject", sort="rule", id=entry(morning, "refund"))
    morning.review_accept(contains="refund")
    post(client, do="store")
    assert "“Reject” could not be stored" in client.get(client.server.address).text

    decide(
        do="accept", sort="standing", id=constraints_in_force(snapshot_of(morning), None)[0].id, words="Refund half."
    )
    assert rules(morning) == ["Refund half."]
    decide(do="reject", sort="standing", id=constraints_in_force(snapshot_of(morning), None)[0].id)
    assert rules(morning) == []
    decide(do="reject", sort="lesson", id=lesson)
    assert "State rejected Fields" in text_of(client.get("/item", params={"id": lesson}).text)
    decide(do="accept", sort="rejected", id=lesson)
    assert [each.status for each in morning.lessons().lessons] == ["permanent"]


def test_a_settled_conflict_is_no_waiting_task(morning):
    conflict, before = entry(morning, "studio"), morning.status().health.waiting_tasks
    assert conflict in column(morning, "select id from derived where kind = 'task'")
    morning.review_accept(conflict, keep="EET")
    waiting = [task.id for task in morning.tasks(status="waiting").tasks]
    assert conflict not in waiting and morning.status().health.waiting_tasks == len(waiting) == before - 1


def test_one_rule_or_lesson_is_accepted_in_other_words(morning, cli):
    with pytest.raises(BadInputError, match="one rule or lesson"):
        morning.review_accept(group="rule", reword="Be kind.")
    cli("review", "accept", "--group", "lesson", "--reword", "Test the thermocouple first.")
    assert [(each.text, each.status) for each in morning.lessons().lessons] == [
        ("Test the thermocouple first.", "permanent")
    ]


def test_a_terminal_is_asked_one_entry_at_a_time_and_a_pipe_gets_the_list(morning, cli, monkeypatch):
    listing = cli("review").output
    assert "Nominated rules (4)" in listing
    monkeypatch.setattr(interview, "at_a_terminal", lambda: True)
    assert cli("review", "list").output == listing
    typed = ["a", "1", "u", "2", "a", "", "e", "Waive the fee for returns.", "r", "u", "a"]  # and then the input ends
    output = cli("review", input="\n".join(typed) + "\n").output
    assert "Type one of the keys" in output and "> guest3, 4 Jan 2025: Always waive the fee." in output
    assert "Stored 4 decisions; 4 left for later." in output
    assert rules(morning) == ["Always wrap the parcels.", "Waive the fee for returns."]
    assert morning.belief("studio", "timezone").accepted == ["EET"]
    assert (morning.watches().watches, len(morning.commitments().commitments)) == ([], 1)
