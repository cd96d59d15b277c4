"""Opens every entry of a Tryton menu with selectors written for Tryton: what the explorer's time is compared with."""

import shutil

from playwright.sync_api import sync_playwright

ROWS = "#menu tbody tr"
DIALOG = ".modal.in"
# Tryton chains its calls, so one idle moment does not mean a loaded page.
IDLE = """async () => {
    for (let idle = 0; idle < 4; idle = jQuery.active ? 0 : idle + 1) await new Promise(done => setTimeout(done, 50));
}"""
NEXT_FOLDED = """rows => {
    const folds = row => row.querySelector(".expander")?.checkVisibility({visibilityProperty: true});
    const row = rows.find(row => !row.dataset.seen && folds(row));
    if (row) row.dataset.seen = "yes";
    return rows.indexOf(row);
}"""


def open_every_entry(url, user, password):
    """Returns how many entries the menu has, and how many of them opened a page or a dialog."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1600, "height": 1200})
        page.set_default_timeout(120_000)
        page.goto(url)
        for field, text in (("input[name=login]", user), ("input[type=password]", password)):
            page.locator(f"{field}:visible").fill(text)
            page.keyboard.press("Enter")
        rows = page.locator(ROWS)
        rows.first.wait_for()
        page.evaluate(IDLE)
        while (number := rows.evaluate_all(NEXT_FOLDED)) >= 0:
            rows.nth(number).locator(".expander").click()
            page.evaluate(IDLE)
        opened = [_open(page, row) for row in rows.all()]
        browser.close()
    return len(opened), sum(opened)


def _open(page, row):
    row.locator(".column-char").first.click()
    page.evaluate(IDLE)
    dialogs, tabs = page.locator(DIALOG), page.locator("#tablist .close")
    opened = bool(dialogs.count() or tabs.count())
    while dialogs.count() or tabs.count():
        (dialogs.last.locator(".modal-footer button").first if dialogs.count() else tabs.last).click()
        page.evaluate(IDLE)
    return opened
