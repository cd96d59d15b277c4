import re
from contextlib import closing
from html import unescape

import pytest
from dashboard.hostile import SAMPLED, TAG, text_of
from sessions import asks, fails, session, sh
from support import a_month, claimed, column, event, said, sleep, snapshot_of, space_of, write_lines

from slowwave.cycle import step
from slowwave.dashboard.pages import SECTIONS
from slowwave.dashboard.pages.overview import prefect_ui
from slowwave.dashboard.phrases import excerpt
from slowwave.hooks.call import Call
from slowwave.hooks.context import briefing
from slowwave.hooks.tools import after
from slowwave.knowledge.archive import stated_mark
from slowwave.model.times import now
from slowwave.warehouse import keyed
from slowwave.warehouse.snapshot import Snapshot


def read(client, address):
    answer = client.get(address)
    assert answer.status_code == 200, text_of(answer.text)
    return text_of(answer.text)


def every_page(client, address):
    while address:
        html = client.get(address).text
        yield text_of(html)
        address = next(map(unescape, re.findall(r'rel="next" href="([^"]+)"', html)), None)


SHOWN = {
    "/": ["Last cycle completed", "Ran without Prefect", "Beliefs in conflict 1", "Rows in quarantine 1"],
    "/review": ["read-only", "Conflicts 1", "Nominated rules 1", "Fired watches 1", "Overdue promises 1"],
    "/rules": ["1 standing rule", "Never open a hot kiln", "in every project"],
    "/facts": ["bakery in Porto"],
    "/conversation?id=m7": ["The clock on the wall"],
    "/item?id=p2": ["State fulfilled Fields"],
    "/beliefs": [
        "lives in Ghent mei, 6 Jan 2025 to 28 Jan 2025 superseded The kiln is cold. I live in Ghent.",
        "lives in Leuven mei, since 28 Jan 2025 accepted I moved to Leuven.",
        "Retracted by: reason: I never did",
    ],
    "/conflicts": ["studio timezone contested CET says mei 1 root The clock on the wall says CET", "with no evidence"],
    "/summaries": ["Jan 2025 Essential 2025-01", "Digest 2025-W02 6–12 Jan"],
    "/lessons": [f"Nominated 1 check the thermocouple {TAG} before each firing."],
    "/skills": ["20% of 10 controls succeeded", "100% of 12 attempts succeeded", "+80 points", "No trial yet"],
    "/promises": ["Send the glaze samples", "overdue", "Silence of actor supplier", "Sweep the floor fulfilled"],
    "/gate": ["Refusals in quarantine 1", "insight i1 proposed by test"],
    "/awareness": ["right 0.67 from 1 scored answer", "wrong 0.33", "Phase 1", "I gained the skill safe-deploy"],
    "/applications": ["shop as clerk", "2 of 3 menu entries observed", "Invoices explained", "It deletes"],
    "/search?q=釉藥": ["今天的釉藥測試成功了"],
    "/search?q=Ghent&kind=message": ["outdated The kiln is cold."],
    "/item?id=m1": ["What rests on it The summary of 2025-01", "mei lives in Ghent mei claim"],
    "/item?id=k4": ["retracted", "Retracted by reason: I never did"],
}


def test_each_page_shows_its_part_of_the_memory_and_writes_nothing(filled, serve):
    client, before = serve(filled), snapshot_of(filled).basis().model_dump(exclude={"clock"})
    for address, phrases in SHOWN.items():
        text = read(client, address)
        assert [phrase for phrase in phrases if phrase not in text] == [], text
    assert snapshot_of(filled).basis().model_dump(exclude={"clock"}) == before


def test_every_kind_of_item_has_a_page(filled, serve):
    client = serve(filled)
    for id in column(filled, "select min(id) from items group by kind"):
        answer = client.get("/item", params={"id": id})
        assert answer.status_code == 200, id
        assert SAMPLED not in answer.text and "<img" not in answer.text


def test_empty_sections_say_what_would_fill_them_and_make_no_space(memory, serve):
    client = serve(memory)
    for name in [*SECTIONS, "search", "spaces"]:
        assert 'class="empty"' in client.get(f"/{name}").text, name
    assert not space_of(memory).home.exists()


def test_no_page_reads_every_event(filled, serve, monkeypatch):
    statements, connect = set(), keyed.connect

    def traced(path):
        (db := connect(path)).set_trace_callback(statements.add)
        return db

    monkeypatch.setattr(keyed, "connect", traced)
    monkeypatch.setattr(Snapshot, "undrained", lambda *_: pytest.fail("the inbox was loaded"))
    client = serve(filled)
    assert {client.get(address).status_code for address in SHOWN} == {200}
    reads = [statement for statement in statements if re.match(r"SELECT .* FROM items", statement)]
    with closing(connect(None)) as db:
        plans = {read: [step[3] for step in db.execute(f"EXPLAIN QUERY PLAN {read}")] for read in reads}
    assert reads
    assert [read for read, plan in plans.items() if any(step.startswith("SCAN items") for step in plan)] == []


def test_paging_lists_every_subject_once_and_merged_names_as_one(memory, serve):
    memory.ingest(*(claimed(f"c{n}", f"01-{n + 1:02}", "uses", f"tool{n}x", subject=f"s{n}") for n in range(20)))
    memory.merge("s19", "s3")
    pages = list(every_page(serve(memory), "/beliefs"))
    assert len(pages) == 3
    assert sorted(re.findall(r"tool(\d+)x", " ".join(pages)), key=int) == list(map(str, range(20)))
    assert "tool3x" in pages[0] and "tool0x" in pages[-1]


def test_a_subject_with_many_claims_is_paged_and_still_judged_by_all(memory, serve):
    memory.ingest(claimed("first", "01-01", "lives_in", "Ghent"), claimed("last", "03-01", "lives_in", "Leuven"))
    memory.ingest(*(claimed(f"c{n}", "02-01", "likes", f"tea{n}x") for n in range(70)))
    client = serve(memory)
    assert "These are its latest 12 claims" in read(client, "/beliefs")
    first, second = every_page(client, "/beliefs?subject=Mei")
    assert len(set(re.findall(r"tea\d+x", first + second))) == 70
    assert "Ghent mei, 1 Jan 2025 to 1 Mar 2025 superseded" in second


def test_search_is_paged(memory, serve):
    memory.ingest(*(said(f"m{n}", "01-06", f"Kiln firing number n{n}x.", conversation=f"c{n}") for n in range(45)))
    pages = list(every_page(serve(memory), "/search?q=kiln+firing"))
    assert [len(set(re.findall(r"n\d+x", page))) for page in pages] == [20, 20, 5]
    assert len(set(re.findall(r"n\d+x", " ".join(pages)))) == 45


def test_times_are_in_the_spaces_zone(memory, serve):
    memory.policy({"timezone": "Pacific/Kiritimati"})
    span = {"valid_from": "2020-01-01T12:00:00Z", "valid_until": "8999-12-31T12:00:00Z"}
    memory.ingest(claimed("c1", "01-06", "uses", "clay", **span), event("commitment", "p1", "01-06", text="Sweep"))
    client = serve(memory)
    assert "2 Jan 2020 to 1 Jan 9000" in read(client, "/beliefs")
    assert "promised on 7 Jan 2025" in read(client, "/promises")


def test_a_tombstoned_message_is_quoted_nowhere(memory, serve, tmp_path):
    memory.ingest(said("m1", "01-06", "The kiln is cold."), said("m2", "01-06", "Is it?"))
    memory.ingest(claimed("c1", "01-06", "uses", "clay", evidence=["m1"]))
    client, addresses = serve(memory), ("/beliefs", "/item?id=m1", "/item?id=m2", "/item?id=c1", "/search?q=kiln")
    assert all("is cold" in read(client, address) for address in addresses)
    memory._session.record("maintain", stated_mark("m1", "tombstoned", now()))
    assert not any("is cold" in read(client, address) for address in addresses)
    memory.report(tmp_path / "r.html")
    assert "is cold" not in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("variables", "front"),
    [
        ({}, None),
        ({"PREFECT_API_URL": "https://me:secret@prefect.example/ops/api/"}, "https://prefect.example/ops"),
        (
            {"PREFECT_API_URL": "https://a.example/api/accounts/1", "PREFECT_UI_URL": "https://b.example/"},
            "https://b.example",
        ),
        ({"PREFECT_API_URL": "https://a.example/api/accounts/1"}, None),
        ({"PREFECT_UI_URL": "javascript:alert(1)"}, None),
    ],
)
def test_a_run_links_to_the_prefect_that_is_configured(home, monkeypatch, variables, front):
    monkeypatch.delenv("PREFECT_UI_URL", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert prefect_ui(home) == front


def test_a_failed_cycle_shows_its_cause_and_links_to_its_run(memory, serve, monkeypatch):
    from slowwave.tasks.runner import Runner
    from slowwave.tasks.stages import STAGES

    def full_disk(snapshot, cycle):
        raise OSError("No space left on device")

    monkeypatch.setenv("PREFECT_UI_URL", "http://127.0.0.1:4200")
    monkeypatch.setitem(STAGES, "claim", (step()(full_disk),))
    Runner(space_of(memory), flow_run="1234").run(None)
    html = serve(memory).get("/").text
    assert "Last cycle failed" in text_of(html) and "Failed in claim: No space left on device" in text_of(html)
    assert 'href="http://127.0.0.1:4200/runs/flow-run/1234"' in html


def test_an_excerpt_keeps_the_quoted_words_of_a_long_text():
    before, quote, after = excerpt("a " * 900 + "I (really) moved." + " b" * 900, ["I (really) moved."], 400)
    assert (before[0], quote, after[-1], len(before + quote + after)) == ("…", "I (really) moved.", "…", 402)


def test_an_excerpt_finds_a_lesson_in_the_markdown_that_it_came_from():
    assert excerpt("2. **先比對**：再刪除 `a`。", ["先比對：再刪除 `a`"], 400) == [
        "2. **",
        "先比對**：再刪除 `a",
        "`。",
    ]


def test_the_overview_has_the_figures_of_sleep_and_each_leads_to_its_items(memory, serve):
    first = sleep(memory, "02-03", *a_month(), event("constraint", "r1", "01-07", text="Never open a hot kiln."))
    memory.retract("r1")
    client = serve(memory)
    links = re.findall(r'href="(/learned[^"]+)">(\d+) ', client.get("/").text)
    assert [int(count) for _, count in links] == [each.count for each in first.learned] != []
    for address, count in links:
        assert client.get(unescape(address)).text.count("<li>") == int(count)
    assert "retracted" in read(client, "/learned?cycle=1&kind=constraint")
    [digest] = column(memory, "select id from digests where period = '2025-W02'")
    summary = client.get("/item", params={"id": digest}).text
    assert "Summary of 2025-W02 6–12 Jan" in text_of(summary) and "[#" not in summary.partition("Fields")[0]


def test_a_projects_page_shows_just_what_the_hook_tells_its_agent(memory, serve, tmp_path):
    refused = "psycopg.OperationalError: connection refused on port 5432"
    work = [asks("Mend the export."), fails("pytest", refused), sh("docker compose up -d db"), sh("pytest")]
    work.append(sh("mypy . | tail", "error: Cannot find module named 'shop.orders'"))
    for day in "12":
        memory.ingest(write_lines(tmp_path / f"s{day}.jsonl", session(f"s{day}", f"01-0{day}", *work)))
    sleep(memory, "01-09", event("constraint", "c1", "01-07", text="Never push to main.", context=["shop"]))
    told = briefing(Call(space_of(memory), None, {"session_id": "s2", "cwd": "/srv/shop"}), snapshot_of(memory))
    client = serve(memory)
    assert 'href="/project?name=shop"' in client.get("/projects").text
    html = client.get("/project?name=shop").text
    assert unescape(re.search(r'(?s)told">(.*?)</pre>', html)[1]) == told
    assert "Never push to main." in told and "docker compose up" in told
    for phrase in (f"in 1 session about {len(told.encode()) // 4} tokens", "Fixes 1", "shown to the agent 1 time"):
        assert phrase in text_of(html)
    call = read(client, "/item?id=" + column(memory, "select min(id) from tool_calls where failed")[0])
    assert "Bash: pytest" in call and "State failed" in call
    turns = read(client, "/conversation?id=" + column(memory, "select min(id) from tool_calls")[0])
    assert turns.index("Mend the export") < turns.index(refused) < turns.index("docker compose")
    assert turns.count("printed an error") == 1
    assert f'Keeps meeting pytest failed with "{refused}" in 2 of 2 sessions' in read(client, "/awareness")
    ran = {"session_id": "s1", "cwd": "/srv/shop", "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    for result in ({"error": refused}, {"tool_response": {"stdout": "Done. All checks passed!"}}):
        after(Call(space_of(memory), None, ran | result), snapshot_of(memory))
    assert "A fix was offered 1 time 1 of 1 next tries worked" in read(client, "/project?name=shop")
    assert client.get("/project?name=shp").status_code == 404


def test_a_nomination_leaves_the_review_once_its_rule_is_in_force(memory, serve):
    words = "don't use exclamation marks in the newsletter."
    first = sleep(memory, "01-07", said("m1", "01-06", f"No, {words}", actor="owner"))
    assert first.awaiting_review == 1 and "1 entry awaits your review" in str(first)
    second = sleep(memory, "01-09", said("m2", "01-08", f"I told you before: {words}", actor="owner"))
    assert (second.awaiting_review, memory.review().items, memory.status().health.waiting_tasks) == (0, [], 0)
    assert words in read(serve(memory), "/rules")
