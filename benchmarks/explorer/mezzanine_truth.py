"""Prints the menu of Mezzanine's admin, and the fields of the forms behind it. `apps/mezzanine truth` runs it."""

import json

from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client, RequestFactory
from django.test.utils import setup_test_environment
from mezzanine.core.templatetags.mezzanine_tags import admin_app_list

# These are written into the admin's template.
HEADER = ["Change password", "View site", "Log out"]


def form_fields(client, address):
    context = address and client.get(address, follow=True).context
    form = context["adminform"].form if context and "adminform" in context else None
    return [{"name": field.html_name, "label": str(field.label)} for field in form.visible_fields()] if form else []


def entries(request, client):
    for group in admin_app_list(request):
        yield {"path": [str(group["name"])], "fields": []}
        for model in group["models"]:
            path, module = [str(group["name"]), str(model["name"])], model["admin_url"].split("/")[2]
            yield {"path": path, "fields": form_fields(client, model.get("add_url")), "module": module}


setup_test_environment()
with transaction.atomic():
    request, client = RequestFactory().get("/admin/"), Client(HTTP_HOST="127.0.0.1")
    request.user = User.objects.get()
    client.force_login(request.user)
    header = [{"path": [label], "fields": [], "unregistered": True} for label in HEADER]
    print(json.dumps([*entries(request, client), *header], indent=1))
    transaction.set_rollback(True)
