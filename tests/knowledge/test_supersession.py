import pytest

from slowwave.knowledge.statements.positions import positions
from slowwave.knowledge.supersession import meaning, overrides


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Always use npm.", "use pnpm, not npm"),
        ("Use pnpm, not npm.", "Actually, let's switch to bun."),
        ("Use pnpm, not npm.", "以後都用 yarn"),
        ("Never use yarn.", "From now on use yarn for installing packages."),
        ("this repo is pnpm only", "Scratch that, use yarn instead."),
        ("Always use npm.", "ugh, you used npm again, use pnpm"),
        ("Use jest for tests.", "No, we use vitest here, not jest."),
        ("Use jest for tests.", "We switched from Jest to Vitest last week."),
        ("以後都用 npm", "我们已经从 npm 换到 pnpm 了"),
        ("Use tabs.", "Use 2 spaces for indentation."),
        ("Use 2 spaces for indentation.", "Indent with four spaces."),
        ("縮排用 tab", "缩进用两个空格"),
        ("缩进用两个空格", "以後縮排都用四個空格"),
        ("Always use single quotes.", "Use double quotes for strings."),
        ("Keep lines under 80 characters.", "Max line length is 120."),
        ("函数不要超过 50 行", "以后函数不要超过 80 行"),
        ("Always use Python 3.11.", "From now on use Python 3.12."),
        ("Never push to main.", "It's fine to push to main now."),
        ("Never push to main.", "You can push directly to the main branch now."),
        ("不要直接推到 main", "現在可以直接 push 到 main 了"),
        ("Don't use mocks.", "You're allowed to use mocks again."),
        ("Always add docstrings.", "Stop adding docstrings."),
        ("Always run the e2e suite.", "You don't need to run the e2e suite anymore."),
        ("Force pushing is not allowed.", "You can force push again."),
        ("Always reply in English.", "以後都用繁體中文回答"),
        ("請用中文回答", "以后都用英文回复我"),
        ("註解一律用英文", "以后注释都用中文写"),
        ("不要加註解", "以后都要写注释"),
        ("以後都用 npm", "不是 npm，是 pnpm"),
        ("以後都用 pnpm", "算了，还是改用 yarn 吧"),
        ("Use Redis for caching.", "Use Memcached for caching instead."),
        ("Always put scripts in tools/.", "From now on put scripts in bin/."),
        ("Always deploy to staging.", "From now on deploy to preview instead."),
        ("Always send invoices to a@example.com.", "Send all future invoices to b@example.com."),
        ("以後發票都寄到 a@example.com", "以後發票改寄到 b@example.com"),
        ("Don't offer discounts above 10%.", "Never offer discounts above 20%."),
    ],
)
def test_a_later_rule_replaces_the_one_it_contradicts(earlier, later):
    assert overrides(positions(later), positions(earlier))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Use pnpm, not npm.", "Never use yarn."),
        ("Use pnpm, not npm.", "Use uv, not pip."),
        ("Never use npm, yarn or bun.", "Don't use bun."),
        ("Use npm for the docs site.", "Use pnpm for the backend."),
        ("Use pytest for tests.", "Use fixtures for tests."),
        ("Use Redis for caching.", "Use Varnish for caching."),
        ("Use tabs in Makefiles.", "Use spaces in Python files."),
        ("Never push to main.", "Always push to a feature branch."),
        ("Never push to main.", "Never push to release."),
        ("Always write tests for models.", "From now on write tests for controllers."),
        ("Always run the tests before committing.", "Always run the linter before committing."),
        ("Always run the tests before committing.", "Don't run the tests after every edit."),
        ("Keep lines under 80 characters.", "Keep functions under 40 lines."),
        ("Keep functions under 40 lines.", "Keep files under 400 lines."),
        ("Always reply in Chinese.", "Write commit messages in English."),
        ("請用中文回答", "註解一律用英文"),
        ("提交前先跑测试", "提交前先跑 lint"),
        ("不要用 npm，用 pnpm", "以後都用 pnpm"),
    ],
)
def test_rules_that_can_both_be_followed_both_stand(earlier, later):
    assert not overrides(positions(later), positions(earlier))
    assert not overrides(positions(earlier), positions(later))


@pytest.mark.parametrize(
    "wordings",
    [
        ("Never push to main.", "Please don't push directly to main!", "不要直接推送到主分支"),
        ("Always use pnpm.", "From now on, use pnpm.", "以後都用 pnpm"),
    ],
)
def test_one_rule_in_other_words_has_one_meaning(wordings):
    assert len({tuple(meaning(positions(wording))) for wording in wordings}) == 1
