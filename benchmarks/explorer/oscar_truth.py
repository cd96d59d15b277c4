"""Prints the menu of Oscar's dashboard, and the fields of the forms behind it. `apps/oscar truth` runs it."""

import json

from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.test.utils import setup_test_environment
from django.urls import resolve
from oscar.apps.dashboard.menu import get_nodes

# The form that makes what each entry lists.
FORMS = {
    "Products": "catalogue/products/create/pottery/",
    "Product Types": "catalogue/product-type/create/",
    "Categories": "catalogue/categories/create/",
    "Ranges": "ranges/create/",
    "Options": "catalogue/option/create/",
    "Attribute Option Groups": "catalogue/attribute-option-group/create/",
    "Partners": "partners/create/",
    "Offers": "offers/new/metadata/",
    "Coupons": "vouchers/create/",
    "Voucher Sets": "vouchers/sets/create/",
    "Pages": "pages/create/",
}
# These are written into the dashboard's template.
HEADER = ["Return to site", "Account", "Log out"]


def entries(nodes, client, above=()):
    for node in nodes:
        path, fields, module = [*above, str(node.label)], [], None
        if not node.is_heading:
            module = resolve(node.url).func.__module__.removesuffix(".views")
            if address := FORMS.get(path[-1]):
                form = client.get(f"/dashboard/{address}").context["form"]
                fields = [{"name": field.html_name, "label": str(field.label)} for field in form.visible_fields()]
        yield {"path": path, "fields": fields, "module": module}
        yield from entries(node.children, client, path)


setup_test_environment()
with transaction.atomic():
    user, client = User.objects.get(), Client()
    client.force_login(user)
    header = [{"path": [label], "fields": [], "unregistered": True} for label in HEADER]
    print(json.dumps([*entries(get_nodes(user), client), *header], indent=1))
    transaction.set_rollback(True)
