"""Prints a Wagtail administrator's menu, and the fields of the forms behind it, from the server's own objects.

Run it in the site's shell: python manage.py shell -v0 < wagtail_truth.py
"""

import json

from django.contrib.auth.models import User
from django.db import transaction
from django.forms import BaseForm
from django.test import Client, RequestFactory
from django.test.utils import setup_test_environment
from django.urls import resolve
from wagtail.admin.menu import admin_menu

# The form that makes what each entry lists.
FORMS = {
    "Pages": "pages/add/home/homepage/3/",
    "Images": "images/add/",
    "Documents": "documents/add/",
    "Settings/Workflows": "workflows/add/",
    "Settings/Workflow tasks": "workflows/tasks/add/wagtailcore/groupapprovaltask/",
    "Settings/Users": "users/new/",
    "Settings/Groups": "groups/new/",
    "Settings/Sites": "sites/new/",
    "Settings/Collections": "collections/add/",
    "Settings/Redirects": "redirects/add/",
}
# The sidebar adds these itself.
USER_MENU = [["(user)"], ["(user)", "Account"], ["(user)", "Log out"]]


def form_fields(client, address):
    form = client.get(f"/admin/{address}", follow=True).context["form"]
    assert isinstance(form, BaseForm), address
    return [{"name": field.html_name, "label": str(field.label)} for field in form.visible_fields()]


def module_of(item):
    """The package of the entry's view."""
    if hasattr(item, "menu") or not str(item.url).startswith("/"):
        return None
    return resolve(str(item.url)).func.__module__.partition(".views")[0]


def entries(menu, request, client, above=()):
    for item in menu.menu_items_for_request(request):
        path = [*above, str(item.label)]
        address = FORMS.get("/".join(path))
        yield {"path": path, "fields": form_fields(client, address) if address else [], "module": module_of(item)}
        if hasattr(item, "menu"):
            yield from entries(item.menu, request, client, path)


setup_test_environment()
with transaction.atomic():
    request, client = RequestFactory().get("/"), Client()
    request.user = User.objects.filter(is_superuser=True).first()
    client.force_login(request.user)
    own = [{"path": path, "fields": [], "unregistered": True} for path in USER_MENU]
    print(json.dumps([*entries(admin_menu, request, client), *own], indent=1))
    transaction.set_rollback(True)
