"""Adds purchases to a Tryton test database, and shortens its pages, so that a search spans several.

It also adds a category of parties and of products. A role that may not make one sees their forms only for a record.

Run it with the Python that has trytond and proteus: python tryton_seed.py CONFIG DATABASE
"""

import sys

from proteus import Model, config

config.set_trytond(f"sqlite:///{sys.argv[2]}", config_file=sys.argv[1])
Party, Purchase = Model.get("party.party"), Model.get("purchase.purchase")
context = config.get_config().context
for name, count in (("Halvorsen Clay", 70), ("Okafor Glazes", 12)):
    party = Party(name=name)
    party.save()
    ids = Purchase._proxy.create([{"party": party.id, "reference": f"{name[0]}{n}"} for n in range(count)], context)
    Purchase._proxy.cancel(ids[::5], context)
for model in ("party.category", "product.category"):
    Model.get(model)(name="Ceramics").save()
for window in Model.get("ir.action.act_window").find([("res_model", "=", "purchase.purchase")]):
    window.limit = 25
    window.save()
