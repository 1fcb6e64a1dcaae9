"""The form that adds a dataset of the operator's own."""

import shutil
import tempfile
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import RegexValidator, URLValidator
from django.http import HttpRequest

from direct_indexing.models import Dataset
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import UPLOADS_FOLDER, copy_of
from iaticloud.admin.base import queue_task
from iaticloud.errors import Refused

_SHORT_NAME = RegexValidator(r"^\w[\w.-]*\Z", "Use only letters, digits, dots, hyphens and underscores.")
_WIDE = forms.TextInput({"size": 60})


class WebAddressField(forms.URLField):
    default_validators = [URLValidator(schemes=("http", "https"))]

    def __init__(self, **options: Any) -> None:
        super().__init__(assume_scheme="https", **options)


class NewDatasetForm(forms.Form):
    file = forms.FileField(required=False, help_text="An IATI activity or organisation file, as XML.")
    url = WebAddressField(label="Or its URL", required=False, max_length=2000, widget=_WIDE)
    org = forms.CharField(
        label="Publisher", max_length=255, validators=[_SHORT_NAME], help_text="Its short name, known or new."
    )
    name = forms.CharField(
        max_length=255,
        validators=[_SHORT_NAME],
        help_text="A short name. A dataset that you added before under this publisher and name is replaced.",
    )
    title = forms.CharField(required=False, max_length=1000, widget=_WIDE)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors.keys() & {"file", "url"} and bool(data["file"]) == bool(data["url"]):
            self.add_error(None, "Give either a file or a URL.")
        namesakes = Dataset.objects.filter(publisher__name=data.get("org", ""), name=data.get("name", ""))
        if taken := namesakes.exclude(origin=Dataset.Origin.CUSTOM).first():
            self.add_error("name", f"{taken} is already a {taken.origin} dataset. Choose another name.")
        return data

    def queue(self, request: HttpRequest) -> bool:
        """Queue the task that indexes the dataset, and return whether that worked."""
        data = self.cleaned_data
        names = {"title": data["title"] or data["name"], "name": data["name"], "org": data["org"]}
        what = f"index {data['org']}/{data['name']}"
        if data["url"]:
            return queue_task(request, what, "direct_indexing.tasks.index_custom_dataset", url=data["url"], **names)
        try:
            stored = _store(data["file"])
        except Refused as refusal:
            self.add_error("file", str(refusal))
            return False
        queued = queue_task(request, what, "direct_indexing.tasks.index_uploaded_dataset", stored=stored, **names)
        if not queued:
            default_storage.delete(stored)
        return queued


def _store(upload: UploadedFile) -> str:
    with tempfile.NamedTemporaryFile(dir=settings.HOME) as file:
        shutil.copyfileobj(upload, file)
        file.flush()
        with copy_of(Location(path=file.name)) as copy:
            return copy.store(UPLOADS_FOLDER)
