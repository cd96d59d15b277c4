"""What the explorer records of an application. The key of each is the application's name."""

from typing import Any

from slowwave.model.kinds.kind import Body, Kind


class AppRecord(Body):
    """One version of a record. Its `ref` is the same in every version, and for every role."""

    app: str
    site: str
    role: str
    company: str | None
    ref: str
    version: int


class LedgerRecord(AppRecord):
    """Comes through the inbox. Each version is laid over the last."""

    round: str | None
    first_round: str | None
    present: bool = True  # only entries and controls go
    merged: bool = False  # an entry that turned out to be an earlier one, renamed or moved


# What the browser showed.


class Placed(LedgerRecord):
    """An entry, which leads to a page, or a control, which is on one."""

    page: str | None
    place: int


class AppMenu(Placed):
    KIND = Kind("app_menu")

    path: list[str]
    former: list[list[str]]  # the paths that it has had
    layout: list[str]
    section: int
    shown_by: list[str]
    href: str | None
    loose: bool
    type: str | None
    sample: bool = False  # it stands for any one record of its parent's list


class AppPage(LedgerRecord):
    KIND = Kind("app_page")

    route: str
    type: str
    title: str
    tab: str | None
    dialog: str | None
    columns: list[str]
    fields: list[str]
    tabs: list[str]
    parent: str | None
    opened_by: str | None
    record: bool  # it shows one record
    new_button: str | None = None  # the label that offers a new record; "" if there is none, None if not looked for


class AppControl(Placed):
    KIND = Kind("app_control")

    page: str
    control: str  # field, filter, tab, button or column
    label: str
    name: str | None
    type: str | None
    required: bool
    read_only: bool
    hidden: bool = False
    help: str


class AppValues(LedgerRecord):
    """Its ref is its control's."""

    KIND = Kind("app_values")

    observed_values: list[str]


class AppSample(LedgerRecord):
    """Business data. Its ref is its page's."""

    KIND = Kind("app_sample")

    rows: list[dict[str, str]]
    rows_shown: int


class AppObstacle(LedgerRecord):
    """Why an entry was not reached. Its ref is the entry's."""

    KIND = Kind("app_obstacle")

    open: bool
    reason: str
    retry_at: str | None
    retry_when: str
    unsafe: bool


class AppRequest(LedgerRecord):
    """A request that was blocked."""

    KIND = Kind("app_request")

    name: str
    judged: str
    subject: str | None


class AppChange(LedgerRecord):
    KIND = Kind("app_change")

    change: str
    subject: str
    affects: list[str]
    detail: str


class AppVerification(LedgerRecord):
    """One run of a case or of a capability."""

    KIND = Kind("app_verification")

    proposition: str
    outcome: str
    reason: str | None
    checks: list[dict[str, Any]]
    subjects: list[str]
    depends: list[str]
    write: str | None
    ran_in: str | None = None
    capability: str | None = None
    revision: int | None = None
    inputs_digest: str | None = None


# What people and teachers said.


class AppDocument(LedgerRecord):
    """Its text is one passage."""

    KIND = Kind("app_document", search_weight=1.0)

    heading: str
    title: str


class AppDemonstration(LedgerRecord):
    KIND = Kind("app_demonstration")

    title: str
    steps: list[dict[str, Any]]


class AppReading(LedgerRecord):
    """What a teacher made of a page. Its ref is the page's."""

    KIND = Kind("app_reading")

    purpose: str
    object: str
    domain: str
    fields: dict[str, str]
    page_version: int
    source_name: str


class AppConfirmation(LedgerRecord):
    """A person's word. Its ref is that of what it is about."""

    KIND = Kind("app_confirmation")

    decision: str | None
    name: str | None
    meaning: str | None
    said: int


# Bookkeeping.


class AppSite(LedgerRecord):
    KIND = Kind("app_site")

    url: str
    user: str | None
    profile: dict[str, Any]


class AppRound(LedgerRecord):
    KIND = Kind("app_round")

    status: str
    reason: str | None
    walk: bool  # false for a round of cases alone
    level: int
    domains: list[str]
    cases: list[Any]
    focus: list[str]
    budget: dict[str, float]
    steps: int
    seconds: int
    model_calls: int


class AppJob(LedgerRecord):
    KIND = Kind("app_job")

    action: str
    subject: str
    path: list[str]
    level: int
    status: str
    attempts: int
    reason: str | None


class AppOrder(LedgerRecord):
    """Tells a round to focus or to stop."""

    KIND = Kind("app_order")

    order: str
    words: str
    for_round: str


class AppWrite(LedgerRecord):
    KIND = Kind("app_write")

    status: str
    action: str
    exact: str
    name: str
    inputs: dict[str, Any]
    request: str
    steps: list[str]
    approved_by: str | None = None
    expires_at: str | None = None
    sent: str | None = None
    sent_in: str | None = None
    known_from: str | None = None


class AppCapability(LedgerRecord):
    KIND = Kind("app_capability", search_weight=1.0)

    contract: dict[str, Any]
    digest: str  # the contract's fingerprint
    revision: int
    defined_at: str
    depends: list[str]
    writes: bool
    retired: bool
    traits: dict[str, Any] | None = None  # of the controls that it used when it last passed
    repair: dict[str, Any] | None = None  # proposed, and not yet taken
    repaired: str | None = None  # the repair that made this revision


# Interpretations.


class AppConcept(AppRecord):
    KIND = Kind("app_concept", derived=True, search_weight=1.0)

    type: str
    name: str
    meaning: str
    object: str | None
    source: str


class AppCitation(AppRecord):
    """Evidence for or against a link between something seen and a concept. Its ref is the link."""

    KIND = Kind("app_citation", derived=True)

    subject: str
    subject_name: str
    relation: str
    concept: str
    stance: str
    reason: str
    source: str


class AppGuide(AppRecord):
    """What recall finds of a page."""

    KIND = Kind("app_guide", derived=True, search_weight=1.0)

    page: str
    source: str
