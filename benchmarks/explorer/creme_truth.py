"""Prints Creme's menu, and the fields of the forms behind it. `apps/creme truth` runs it."""

import json

from creme.creme_core.gui import menu
from creme.creme_core.menu import QuickAccessEntry
from creme.creme_core.models import MenuConfigItem
from creme.persons.menu import UserContactEntry
from django.contrib.auth import get_user_model
from django.db import transaction
from django.test import Client
from django.test.utils import setup_test_environment
from django.urls import resolve

# Neither these nor a plain MenuEntry, which is a notice such as "No pinned entity", lead to a page of the application.
NO_ENTRIES = (menu.Separator0Entry, menu.Separator1Entry, UserContactEntry)


def form_fields(client, entry):
    makes = isinstance(entry, menu.ListviewEntry) and hasattr(entry.model, "get_create_absolute_url")
    address = entry.model.get_create_absolute_url() if makes else None
    page = address and client.get(address)
    form = page.context["form"] if page and page.context and "form" in page.context else None
    # A form has some fields that its layout does not place on the page.
    placed = [field for field in form.visible_fields() if f'name="{field.html_name}' in page.text] if form else []
    return [{"name": field.html_name, "label": str(field.label)} for field in placed]


def entries(items, context, client, above=()):
    for entry in items:
        if isinstance(entry, menu.MenuEntrySequence):
            yield from entries(entry, context, client, above)
        elif not isinstance(entry, NO_ENTRIES) and type(entry) is not menu.MenuEntry and entry.render(context).strip():
            label = entry.label if isinstance(entry, menu.ContainerEntry) else entry.render_label(context)
            label = "(settings)" if entry.id == "creme_config-main" else label  # the page shows only an icon
            path, fixed = [*above, str(label).removeprefix("+ ")], isinstance(entry, menu.FixedURLEntry)
            module = resolve(entry.url).func.__module__.split(".")[1] if fixed else None
            yield {"path": path, "fields": form_fields(client, entry), "module": module}
            if not isinstance(entry, QuickAccessEntry):  # it lists the records that were opened last
                yield from entries(entry.children, context, client, path)


setup_test_environment()
with transaction.atomic():
    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(get_user_model().objects.get())
    context = client.get("/").context[0].flatten()
    items = menu.menu_registry.get_entries(MenuConfigItem.objects.filter(role=None, superuser=False))
    print(json.dumps(list(entries(items, context, client)), indent=1))
    transaction.set_rollback(True)
