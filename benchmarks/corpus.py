"""Generated conversations of any size, for measuring speed.

Names, services and topic words follow Zipf's law, as in real text, so the vocabulary keeps growing with the corpus. One
conversation in eight is in Chinese. A few messages state facts, rules, promises, failures and lessons, so that every
stage has work.
"""

import random
from bisect import bisect
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate

START = datetime(2025, 1, 1, tzinfo=UTC)

_VERBS = "check update rewrite review measure restart move split merge rename document test profile trim tag compare"
_THINGS = (
    "cache queue schema invoice report dashboard parser index backlog release branch migration contract budget draft "
    "survey roadmap shipment ledger forecast template endpoint cluster certificate pipeline notebook itinerary recipe"
)
_QUALITIES = "slow stale flaky ready unclear larger smaller cheaper risky missing duplicated finished blocked noisy"
_CITIES = "Lyon Kyoto Austin Leeds Tainan Bergen Quito Accra Perth Graz Halifax Pune"
_DAYS = "Monday Tuesday Wednesday Thursday Friday"
_SYLLABLES = "ba be bo da di do fa fi ga go ka ke ki ko la le li lo ma me mi mo na ne ni pa po ra re ri sa si ta to"
_HANZI = "數據系統報告會議客戶訂單測試部署快取索引流程預算設計文件版本倉庫物流合約模型排程權限備份監控搜尋翻譯課程旅行"

_ORDINARY = (
    "Can you {verb} the {service} {thing} before {name} looks at the {word} {thing2}?",
    "The {thing} for {service} is {quality}, probably because the {word} {thing2} changed.",
    "{name} thinks we should {verb} the {word} {thing} and leave {service} alone for now.",
    "I went through the {word} notes, and {number} of the {thing2} entries look {quality}.",
    "After the {word} change, the {service} {thing} went from {number} ms to {number2} ms.",
    "There are two ways to {verb} it: start with the {thing}, or ask {name} about {word} and {word2}.",
    "That matches what {name} saw in the {word} {thing} last {day}.",
    "Let me {verb} the {thing} first, then we can see whether {word} still looks {quality}.",
    "Thanks, that helps.",
)
_NOTABLE = (
    "I moved to {city} last month.",
    "I like {word}.",
    "We decided to {verb} the {service} {thing} in commit {hash}.",
    "The {service} deploy failed: {word} {thing} timed out after {number} seconds.",
    "The {service} job failed again because the {word} {thing} was {quality}.",
)
_RARE = (
    "Never {verb} the {service} {thing} without a backup.",
    "I'll send {name} the {word} {thing} by {day}.",
    "Lesson: {verb} the {word} {thing} before touching {service}.",
)
_CHINESE = (
    "請先確認{zh}的{zh2}，再處理 {service} 的問題。",
    "{zh}和{zh2}的結果不一致，差了 {number} 筆。",
    "{name} 說{zh}已經完成，下一步是{zh2}。",
    "今天把 {service} 的{zh}從 {number} 秒降到 {number2} 秒。",
    "好的，謝謝。",
)


class _Blanks(dict):
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        names = random.Random(0)  # one vocabulary for every seed
        syllables = _SYLLABLES.split()
        self.words = ["".join(names.choices(syllables, k=names.randint(2, 4))) for _ in range(60_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.lists = {"verb": _VERBS, "thing": _THINGS, "quality": _QUALITIES, "city": _CITIES, "day": _DAYS}
        self.lists = {name: text.split() for name, text in self.lists.items()}

    def zipf(self, most: int) -> str:
        return self.words[bisect(self.weights, self.random.random() * self.weights[most - 1])]

    def __missing__(self, blank: str) -> str:
        match blank.rstrip("2"):
            case "word":
                return self.zipf(len(self.words))
            case "service":
                return f"{self.zipf(200)}-api"
            case "name":
                return self.zipf(300).title()
            case "number":
                return str(self.random.randint(2, 900))
            case "hash":
                return f"{self.random.getrandbits(28):07x}"
            case "zh":
                return "".join(_HANZI[at : at + 2] for at in self.random.sample(range(0, len(_HANZI), 2), 2))
            case name:
                return self.random.choice(self.lists[name])


def messages(count: int, seed: int = 0, start: datetime = START, days: float = 364) -> Iterator[dict]:
    """Native message events, spread evenly over the days."""
    blanks = _Blanks(seed)
    chance, step = blanks.random, timedelta(days=days) / count
    left = conversation = 0
    for number in range(count):
        if left == 0:
            left, conversation = 2 * chance.randint(2, 20), conversation + 1
            person, chinese = blanks["name"], chance.random() < 1 / 8
        left -= 1
        from_person = left % 2 == 1
        length = chance.randint(1, 2) if from_person else chance.randint(1, 4)
        forms = chance.choices(_CHINESE if chinese else _ORDINARY, k=length)
        if from_person and not chinese and (roll := chance.random()) < 0.04:
            forms.append(chance.choice(_RARE if roll < 0.002 else _NOTABLE))
        yield {
            "type": "message",
            "id": f"g{seed}-{number}",
            "at": (start + number * step).isoformat(),
            "conversation": f"g{seed}-chat-{conversation}",
            "actor": person if from_person else "assistant",
            "role": "user" if from_person else "assistant",
            "text": " ".join(form.format_map(blanks) for form in forms),
        }
