import pytest
from dashboard.hostile import TAG

from slowwave.dashboard.pages import SECTIONS

OPEN_ALL = "document.querySelectorAll('details').forEach((fold) => fold.open = true)"
OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


@pytest.fixture
def troubles(page):
    """Dialogs, errors, whatever the content policy blocked, and requests for anything but a page."""
    found = []
    page.on("dialog", lambda dialog: (found.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: found.append(str(error)))
    page.on("console", lambda message: found.append(message.text))
    page.on("request", lambda request: request.resource_type == "document" or found.append(request.url))
    return found


def test_hostile_text_stays_text_and_fits_a_phone(filled, serve, page, troubles):
    url = serve(filled).base_url
    others = [f"search?q=kiln {TAG}", f"item?id=m5{TAG}", f"project?name=studio{TAG}", "conversation?id=m6", "work"]
    page.set_viewport_size({"width": 340, "height": 700})
    for address in [*SECTIONS, *others]:
        page.goto(f"{url}{address}")
        page.evaluate(OPEN_ALL)
        text = page.inner_text("main")
        assert "<img src=x" in text, address
        assert not {"\x1b", "\u202e"} & set(text), address
        assert (page.locator("img, script").count(), page.evaluate(OVERFLOWS)) == (0, False), address
    assert troubles == []


def test_a_person_goes_from_a_belief_to_its_words_and_reads_the_plots(filled, serve, page):
    url = serve(filled).base_url
    page.goto(f"{url}beliefs")
    belief = page.locator("details", has=page.locator("summary", has_text="Ghent"))
    assert not belief.locator("mark").is_visible()
    belief.locator("summary").press("Enter")
    assert belief.locator("mark").inner_text() == "I live in Ghent."
    belief.get_by_role("link", name="message").click()
    page.wait_for_url("**/item?id=m1")

    page.get_by_role("searchbox").fill("釉藥")
    page.keyboard.press("Enter")
    assert page.locator(".results mark").first.inner_text() == "釉藥"

    page.goto(f"{url}conflicts")
    left, right = (side.bounding_box() for side in page.locator(".sides > div").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]

    page.goto(f"{url}skills")
    plot, interval = (page.locator(part).bounding_box() for part in (".effect", ".effect .range"))
    ends = [2 * (x - plot["x"]) / plot["width"] - 1 for x in (interval["x"], interval["x"] + interval["width"])]
    assert ends == pytest.approx(filled.skills("safe-deploy").skills[0].interval, abs=0.01)

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_report_works_offline_and_searches_what_it_holds(filled, page, troubles, tmp_path):
    filled.report(tmp_path / "r.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("h1:visible").all_inner_texts() == ["Overview"]
    page.get_by_role("link", name="Beliefs", exact=True).click()
    page.locator("#beliefs summary", has_text="Leuven").click()
    page.locator("#beliefs details[open]").get_by_role("link", name="message").click()
    assert page.locator("h1:visible").all_inner_texts() == ["Evidence"]
    assert "I moved to Leuven." in page.inner_text(":target")

    box = page.get_by_role("searchbox")
    box.press_sequentially("釉藥")
    assert set(page.locator("#results mark").all_inner_texts()) == {"釉藥"}
    box.fill("THERMOCOUPLE onerror=alert(1)")
    assert TAG in page.inner_text("#results")
    page.locator("#results").get_by_role("link", name="Summaries").first.click()
    page.locator("#summaries details[open] :target").wait_for()
    box.fill("What should I be checking before the firings?")
    assert "thermocouple" in page.locator("#results li").first.inner_text()
    box.fill("zebras and giraffes")
    assert page.inner_text("#found").startswith("0 entries")
    assert (page.locator("img").count(), troubles) == (0, [])


def test_a_morning_review_by_keyboard_and_mouse(morning, serve, page, troubles):
    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def click(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    page.goto(serve(morning, deciding=True).server.address)
    assert "8 entries await you" in page.inner_text("main")
    page.get_by_role("link", name="Start the review").click()
    page.wait_for_url("**/review?key=*")
    page.keyboard.press("1")  # with nothing chosen, it only moves to the first entry
    press("1")
    press("u")
    press("2")
    press("a")  # the watch
    press("a")  # the promise
    assert "Always waive the fee." in page.inner_text(":focus .proof")
    page.locator(":focus summary[data-key=e]").click()
    page.keyboard.type("a rare case")
    assert "a rare case" in page.input_value("textarea:focus")
    page.keyboard.press("Escape")
    page.keyboard.press("e")
    page.get_by_role("textbox", name="Your words").first.fill("Waive the fee just for returns.")
    press("Enter")
    page.get_by_label("Tick all shown").check()
    click("Reject: 3 ticked")
    click("Accept")
    assert "Nothing awaits you" in page.inner_text("main")
    assert morning.review().groups == {"conflict": 1, "rule": 4, "lesson": 1}
    click("Store now")

    assert morning.review().items == morning.commitments().commitments == morning.watches().watches == []
    assert morning.belief("studio", "timezone").accepted == ["EET"]
    assert [lesson.status for lesson in morning.lessons().lessons] == ["permanent"]
    page.get_by_role("link", name="Rules", exact=True).click()
    page.wait_for_url("**/rules?key=*")
    assert page.locator(".folds > details > summary .text").all_inner_texts() == ["Waive the fee just for returns."]
    assert troubles == []
