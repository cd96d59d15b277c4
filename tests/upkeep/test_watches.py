from support import column, event, noon, said, sleep


def watch(id, kind, due=None, on="01-05", **match):
    return event("watch", id, on, kind=kind, match=match, **({"due_at": noon(due)} if due else {}))


def test_a_cycle_past_the_deadline_leaves_no_watch_armed(memory):
    memory.ingest(
        watch("quiet", "silence", "01-08", actor="bo"),
        watch("answered", "silence", "01-08", actor="cy"),
        watch("unmet", "delta", "01-08", contains="invoice"),
        said("m", "01-07", "Approved.", actor="cy"),
    )
    sleep(memory, "01-09")
    assert column(memory, "SELECT status FROM watches ORDER BY id") == ["disarmed", "fired", "expired"]
    assert memory.show("m").strength > 0
