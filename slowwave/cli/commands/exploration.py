from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import Direct, command, group
from slowwave.memory import Memory
from slowwave.model.report import Report

App = Annotated[str | None, typer.Option("--app", help="The application's name. Not needed if there is only one.")]
Role = Annotated[str | None, typer.Option("--role", help="Whose view. Default: the role that explored last.")]
State = Annotated[Path | None, typer.Option("--state", help="Log in with this saved browser state.")]
ByHand = Annotated[bool, typer.Option("--by-hand", help="Open a window, and wait for you to log in.")]

apps = group("app", "Agents", "Ask about an explored application, check it, and correct what is known.")
capabilities = group("capability", "Agents", "Run and share checked procedures in an explored application.")


@command("Take in", example="explore https://erp.example.com/ --app erp --user clerk --level 3 --domain purchasing")
def explore(
    memory: Memory,
    url: Annotated[str | None, typer.Argument(help="Where the application starts. Default: as last time.")] = None,
    app: Annotated[str | None, typer.Option(help="A name for it. Default: its host.")] = None,
    user: Annotated[str | None, typer.Option(help="Who logs in. The password is in SLOWWAVE_APP_PASSWORD.")] = None,
    state: State = None,
    by_hand: ByHand = False,
    role: Annotated[str | None, typer.Option(help="A name for this user's view. Default: the user.")] = None,
    company: Annotated[str | None, typer.Option(help="The company or tenant that this login shows.")] = None,
    level: Annotated[
        int | None, typer.Option(min=1, max=4, help="1 the top menu, 2 all menus (default), 3 pages, 4 cases.")
    ] = None,
    domain: Annotated[list[str] | None, typer.Option(help="Inspect only this domain or object. Repeatable.")] = None,
    cases: Annotated[Path | None, typer.Option(help="The cases for level 4.")] = None,
    focus: Annotated[str | None, typer.Option(help="A task; the entries that match it go first.")] = None,
    profile: Annotated[Path | None, typer.Option(help="Login steps, and calls that only read. It is kept.")] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(help="Another origin that it may reach. Repeatable.")
    ] = None,
    max_steps: Annotated[int | None, typer.Option(min=0, help="Pause after this many steps.")] = None,
    max_minutes: Annotated[float | None, typer.Option(min=0, help="Pause after this long.")] = None,
    max_model_calls: Annotated[int | None, typer.Option(min=0, help="Pause after this many calls.")] = None,
    direct: Direct = False,
) -> Report:
    """Learn a business application in a browser, without changing its data. Run it again to resume."""
    return memory.explore(
        url,
        app=app,
        user=user,
        state=state,
        by_hand=by_hand,
        role=role,
        company=company,
        level=level,
        domains=domain or (),
        cases=cases,
        focus=focus,
        profile=profile,
        allow_origins=allow_origin or (),
        max_steps=max_steps,
        max_minutes=max_minutes,
        max_model_calls=max_model_calls,
        direct=direct,
    )


@command("Agents", under=apps, example="app status --app erp")
def status(memory: Memory, app: App = None) -> Report:
    """Rounds, coverage, blocked entries, changes, and writes that wait for you."""
    return memory.app_status(app=app)


@command("Agents", under=apps, example="app menu --role clerk")
def menu(memory: Memory, app: App = None, role: Role = None) -> Report:
    """The menu that a role sees."""
    return memory.app_menu(app=app, role=role)


@command("Agents", under=apps, example='app where "where do I enter a supplier shipment?"')
def where(
    memory: Memory,
    question: str,
    app: App = None,
    role: Annotated[str | None, typer.Option(help="Only what this role sees.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most places to show.")] = 5,
) -> Report:
    """Find the page for a piece of business."""
    return memory.app_where(question, app=app, role=role, limit=limit)


@command("Agents", under=apps, example='app about "Purchases > Purchases"')
def about(
    memory: Memory,
    subject: Annotated[str, typer.Argument(help="A menu path, an address, an object, a domain or an id.")],
    app: App = None,
    role: Annotated[str | None, typer.Option(help="Only what this role sees.")] = None,
) -> Report:
    """What a page is about, or where an object shows."""
    return memory.app_about(subject, app=app, role=role)


@command("Agents", under=apps, example="app domains")
def domains(memory: Memory, app: App = None) -> Report:
    """The business domains, and the menus that each spans."""
    return memory.app_domains(app=app)


@command("Agents", under=apps, example="app manual erp.md")
def manual(
    memory: Memory,
    file: Path,
    read: Annotated[bool, typer.Option("--read", help="Take in your ticks and edits instead.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    app: App = None,
) -> Report:
    """Write the application's manual, or read your edits back."""
    return memory.app_read_manual(file, app=app) if read else memory.app_manual(file, app=app, overwrite=overwrite)


@command("Agents", under=apps, example='app confirm field-4be1c09a7d3f52 --meaning "Who sends the goods."')
def confirm(
    memory: Memory,
    id: str,
    reject: Annotated[bool, typer.Option("--reject", help="Say that it is wrong.")] = False,
    name: Annotated[str | None, typer.Option(help="A better name for a concept.")] = None,
    meaning: Annotated[str | None, typer.Option(help="What a concept means.")] = None,
) -> Report:
    """Confirm or reject a link or a concept; or clear an entry or a capability that needs review."""
    return memory.app_confirm(id, reject=reject, name=name, meaning=meaning)


@command("Agents", under=apps, example="app learn handbook.md")
def learn(memory: Memory, file: Path, app: App = None) -> Report:
    """Take a document, or a recording from Chrome's Recorder, as evidence."""
    return memory.app_learn(file, app=app)


@command("Agents", under=apps, example="app check cases.toml")
def check(
    memory: Memory,
    cases: Path,
    app: App = None,
    role: Role = None,
    state: State = None,
    by_hand: ByHand = False,
    direct: Direct = False,
) -> Report:
    """Run stated cases now, without exploring anything else."""
    return memory.app_check(cases, app=app, role=role, state=state, by_hand=by_hand, direct=direct)


@command("Agents", under=apps, example='app focus "supplier shipments"')
def focus(memory: Memory, words: str, app: App = None) -> Report:
    """Move the entries that match a task to the front of the queue."""
    return memory.app_focus(words, app=app)


@command("Agents", under=apps, example="app cancel")
def cancel(memory: Memory, app: App = None) -> Report:
    """Cancel the unfinished rounds."""
    return memory.app_cancel(app=app)


@command("Agents", under=apps, example="app approve write-4be1c09a7d3f52")
def approve(memory: Memory, write: str) -> Report:
    """Let one requested write be sent, once."""
    return memory.app_approve(write)


@command("Agents", under=apps, example="app settle write-4be1c09a7d3f52 --did-not-happen")
def settle(
    memory: Memory,
    write: str,
    happened: Annotated[bool, typer.Option("--happened/--did-not-happen", help="What you found in the application.")],
) -> Report:
    """Say what became of a write whose outcome is unknown."""
    return memory.app_settle(write, happened=happened)


@command("Agents", "list", under=capabilities, example="capability list")
def list_capabilities(memory: Memory, app: App = None) -> Report:
    """The capabilities and their status."""
    return memory.capabilities(app=app)


@command(
    "Agents", under=capabilities, example='capability run find-purchases --input supplier="Acme" --input state=Draft'
)
def run(
    memory: Memory,
    capability: Annotated[str, typer.Argument(help="A stored capability's name, or a contract's file.")],
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="NAME=VALUE", help="Repeatable.")] = None,
    app: App = None,
    role: Role = None,
    state: State = None,
    by_hand: ByHand = False,
) -> Report:
    """Run a capability. A contract that passes is stored as a candidate."""
    if wrong := next((given for given in inputs or () if "=" not in given), None):
        raise typer.BadParameter(f"write {wrong}=VALUE", param_hint="--input")
    values = dict(given.split("=", 1) for given in inputs or ())
    return memory.run_capability(capability, values, app=app, role=role, state=state, by_hand=by_hand)


@command("Agents", "import", under=capabilities, example="capability import find-purchases.json")
def import_capability(memory: Memory, file: Path, app: App = None) -> Report:
    """Store a contract as a candidate, without running it."""
    return memory.import_capability(file, app=app)


@command("Agents", under=capabilities, example="capability export find-purchases find-purchases.json")
def export(
    memory: Memory,
    name: str,
    file: Annotated[Path, typer.Argument(help="The file to write; for a skill, the folder that holds skills.")],
    app: App = None,
    format: Annotated[str, typer.Option(help="contract, playwright or skill.")] = "contract",
) -> Report:
    """Write a contract to share without private data, a Playwright script, or an Agent Skill."""
    return memory.export_capability(name, file, app=app, format=format)


@command("Agents", under=capabilities, example="capability repair find-purchases")
def repair(memory: Memory, name: str, app: App = None) -> Report:
    """Take the repair that a failed run proposed."""
    return memory.repair_capability(name, app=app)


@command("Agents", under=capabilities, example="capability retire find-purchases")
def retire(memory: Memory, name: str, app: App = None) -> Report:
    """Stop a capability from being run."""
    return memory.retire_capability(name, app=app)
