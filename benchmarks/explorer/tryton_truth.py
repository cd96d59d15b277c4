"""Prints a Tryton user's menu, and the fields of each entry's form, from the server's own registry.

Run it with the Python that has trytond and proteus: python tryton_truth.py CONFIG DATABASE USER
"""

import json
import sys
from xml.etree import ElementTree

from proteus import Model, config


def form_fields(action, context):
    """Every field that the form's definition places, including those shown only in some states."""
    model, _, id = (action or "").partition(",")
    if model != "ir.action.act_window":
        return []
    [window] = Model.get(model)._proxy.read([int(id)], ["res_model", "views"], context)
    forms = [view for view, type in window["views"] if type == "form"]
    if not window["res_model"] or (window["views"] and not forms):
        return []
    view = Model.get(window["res_model"])._proxy.fields_view_get(forms[0] if forms else None, "form", context)
    placed = (field.get("name") for field in ElementTree.fromstring(view["arch"]).iter("field") if shown(field))
    return [{"name": name, "label": view["fields"][name]["string"]} for name in dict.fromkeys(placed)]


def module_of(action, context):
    """The module that defines the model which the entry shows."""
    model, _, id = (action or "").partition(",")
    if model != "ir.action.act_window":
        return None
    [window] = Model.get(model)._proxy.read([int(id)], ["res_model"], context)
    found = Model.get("ir.model")._proxy.search_read(
        [("name", "=", window["res_model"])], 0, 1, None, ["module"], context
    )
    return found[0]["module"] if found else None


def shown(field):
    return field.get("invisible") != "1"


def entries(context, parent=None, above=()):
    menus = Model.get("ir.ui.menu")._proxy
    for menu in menus.search_read([("parent", "=", parent)], 0, None, None, ["name", "action"], context):
        path = [*above, menu["name"]]
        yield {
            "path": path,
            "fields": form_fields(menu["action"], context),
            "module": module_of(menu["action"], context),
        }
        yield from entries(context, menu["id"], path)


if __name__ == "__main__":
    file, database, user = sys.argv[1:]
    connection = config.set_trytond(f"sqlite:///{database}", user=user, config_file=file)
    json.dump(list(entries(connection.context)), sys.stdout, indent=1)
