"""Random events, cycles, crashes, lapsing leases and erasures, checked against a model after every move."""

import os
import random
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from support import noon, space_of
from upkeep_support import CrashError, files_holding, mark_consolidated

from slowwave.cycle import step
from slowwave.knowledge.archive import archived
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import StaleError
from slowwave.model.item import Item, make_id
from slowwave.model.times import parse_time
from slowwave.promises.commitments import open_commitments
from slowwave.promises.watches import all_watches
from slowwave.queue import leases
from slowwave.queue.tasks import tasks_of
from slowwave.tasks import rebuild, runner
from slowwave.upkeep.strength import strengths
from slowwave.warehouse import files, keyed
from slowwave.warehouse.snapshot import Snapshot

HOUR = timedelta(hours=1)
ACTORS = ("bo", "cy", "di", "ed")


class World:
    def __init__(self, memory, seed, monkeypatch):
        self.memory, self.space, self.patch = memory, space_of(memory), monkeypatch
        self.random, self.numbers, self.time = random.Random(seed), count(), parse_time(noon("01-01"))
        self.messages, self.watches, self.promises, self.leases = {}, {}, {}, []
        self.ended, self.done, self.held, self.erased, self.seen = {}, set(), set(), set(), set()

    def put(self, type, at=None, **fields):
        id = f"{type}-{next(self.numbers)}"
        assert self.memory.ingest({"type": type, "id": id, "at": at or self.time, **fields}).added == 1
        return id

    def later(self, least, most):
        return self.time + self.random.uniform(least, most) * HOUR

    def snapshot(self):
        return Snapshot(self.space, self.time)

    def say(self):
        """Perhaps late, or dated ahead."""
        actor, at, word = self.random.choice(ACTORS), self.later(-8, 4), f"zq{next(self.numbers)}qz"
        self.messages[self.put("message", at, actor=actor, text=f"The code word is {word}.")] = (actor, at, word)

    def arm(self):
        kind, actor, due = self.random.choice(["delta", "silence"]), self.random.choice(ACTORS), self.later(2, 16)
        self.watches[self.put("watch", kind=kind, match={"actor": actor}, due_at=due)] = (
            kind,
            actor,
            self.time,
            due,
            1,
        )

    def rearm(self):
        if ended := [id for id, arming in self.watches.items() if (id, arming[-1]) in self.ended]:
            kind, actor, _, _, generation = self.watches[id := self.random.choice(ended)]
            self.watches[id] = (kind, actor, self.time, due := self.later(2, 16), generation + 1)
            body = {"generation": generation + 1, "due_at": due.isoformat()}
            again = Item(id=make_id("rearm", id, body), kind="rearm", occurred_at=self.time, target=id, body=body)
            self.memory._session.record("observe", again)

    def promise(self):
        if self.promises and self.random.random() < 0.4:
            self.put("resolve", target=self.promises.popitem()[0], status="fulfilled")
        else:
            due = self.later(1, 20)
            self.promises[self.put("commitment", text="Call back", due_at=due)] = due

    def claim(self):
        waiting = [task.id for task in tasks_of(self.snapshot()) if task.status == "waiting"]
        task = waiting[0] if waiting else self.put("task", action="translate")
        assert task not in self.done
        assert not any(id == task and self.time < expiry for id, _, expiry in self.leases)
        hours = self.random.choice([1, 40])
        token = leases.take(self.snapshot(), LOCAL_OWNER, task, "worker", hours * 3600)
        assert all(token > earlier for id, earlier, _ in self.leases if id == task)
        self.leases.append((task, token, self.time + hours * HOUR))

    def finish(self):
        if self.leases:
            task, token, expiry = self.random.choice(self.leases)
            may, did = self.time < expiry and task not in self.done, False
            with suppress(StaleError):
                leases.complete(self.snapshot(), LOCAL_OWNER, task, token, "done")
                did = True
                self.done.add(task)
            assert did == may
            self.seen.add("finished" if did else "fenced")

    def hold(self):
        if free := sorted(self.messages.keys() - archived(self.snapshot(), self.messages)):
            self.held.update(self.memory.hold(self.random.choice(free)).ids)

    def forget(self):
        if self.messages:
            id = self.random.choice(sorted(self.messages))
            self.crashing(lambda: self.memory.forget(id, yes=True), 12)
            assert self.memory.forget(id, yes=True).status == ("blocked" if id in self.held else "completed")
            if id not in self.held:
                self.erased.add(self.messages.pop(id)[2])
                self.seen.add("erased")

    def crashing(self, work, within):
        """Stops the work at one of its writes."""
        writes, fatal = count(), self.random.randrange(within)

        def wrap(real):
            def write(*arguments):
                if next(writes) >= fatal:
                    raise CrashError
                return real(*arguments)

            return write

        with self.patch.context() as patch, suppress(CrashError):
            patch.setattr(files, "_flush", wrap(files._flush))
            patch.setattr(keyed, "insert_rows", wrap(keyed.insert_rows))
            work()
        self.seen.add("crashed" if next(writes) > fatal else "survived")

    def cycle(self):
        if self.random.random() < 0.6:
            self.crashing(lambda: runner.Runner(self.space).run(self.time), 50)
        assert runner.Runner(self.space).run(self.time).status == "completed"
        for id, (kind, actor, armed, due, generation) in self.watches.items():
            until = min(due, self.time)
            matched = any(by == actor and armed < at <= until for by, at, _ in self.messages.values())
            if matched or due <= self.time:
                outcomes = {"delta": ("expired", "fired"), "silence": ("fired", "disarmed")}
                self.ended.setdefault((id, generation), outcomes[kind][matched])
        assert [word for word in self.erased if files_holding(self.space.home, word)] == []

    def check(self):
        snapshot = self.snapshot()
        results = [((each.target, each.body["generation"]), each.key) for each in snapshot.of_kind("watch_result")]
        assert sorted(results) == sorted(self.ended.items())
        assert {each.watch_id: each.status for each in all_watches(snapshot)} == {
            id: self.ended.get((id, arming[-1]), "armed") for id, arming in self.watches.items()
        }
        assert {each.id: each.overdue for each in open_commitments(snapshot)} == {
            id: due < self.time for id, due in self.promises.items()
        }
        assert {task.id for task in tasks_of(snapshot) if task.status == "done"} == self.done
        assert archived(snapshot, self.held) == set()
        stored = snapshot.fetch(self.messages, any_time=True)
        assert all(word in stored[id].text for id, (_, _, word) in self.messages.items())
        for id, strength in strengths(snapshot, stored.values()).items():
            days = max((self.time - self.messages[id][1]) / timedelta(days=1), 0)
            assert strength == pytest.approx(0.5 if id in self.held else 0.5 * 0.5 ** (days / 30))
        self.seen.update(self.ended.values(), ["archived"] * bool(archived(snapshot, self.messages)))


@pytest.mark.parametrize("seed", [int(seed) for seed in os.environ.get("TEST_SEEDS", "1").split()])
def test_the_rules_hold_through_events_cycles_crashes_and_lapsing_leases(memory, monkeypatch, seed):
    own = {name: runner.STAGES[name] for name in ("assess", "claim", "metabolize", "forecast", "retain")}
    stages = {name: own.get(name, ()) for name in runner.STAGES} | {"consolidate": (step()(mark_consolidated),)}
    monkeypatch.setattr(runner, "STAGES", stages | {"metabolize": own["metabolize"][:1]})
    monkeypatch.setattr(rebuild, "STAGES", {"forecast": own["forecast"]})
    memory.policy({"retention.archive_after_days": 2})
    world = World(memory, seed, monkeypatch)
    moves = [*["say", "arm", "claim", "finish"] * 3, "say", "say", "rearm", "promise", "promise", "hold", "cycle"]
    for round in range(8):
        for move in world.random.sample(moves + ["forget"] * (round % 3 == 1), len(moves) + (round % 3 == 1)):
            world.time = world.later(0.1, 1.5)
            getattr(world, move)()
            world.check()
    assert world.seen >= {"fired", "expired", "disarmed", "finished", "fenced", "crashed", "erased", "archived"}
    assert memory.verify().ok
