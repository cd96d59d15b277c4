"""Adds an image and a document to a Wagtail site. Their forms show only for a record.

Run it in the site's shell: python manage.py shell -v0 < wagtail_seed.py
"""

from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image
from wagtail.documents import get_document_model
from wagtail.images import get_image_model

picture = BytesIO()
Image.new("RGB", (200, 200), "teal").save(picture, "PNG")
image = get_image_model().objects.create(title="Glaze", file=ContentFile(picture.getvalue(), "glaze.png"))
notes = get_document_model().objects.create(title="Firing notes", file=ContentFile(b"Cone 6.", "notes.txt"))
# An upload stores the size. Without it, Wagtail stores it when the record is first viewed.
for record in (image, notes):
    record.get_file_size()
