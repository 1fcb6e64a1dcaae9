"""The forms of the admin's pages for HDX datasets."""

from typing import Any

from django import forms

from hdx_adapter.mapping.descriptions import DATA_FORMATS
from hdx_adapter.models import Dataset
from hdx_adapter.remote import searches
from iaticloud.errors import Refused


def _line(help_text: str, required: bool = False, autofocus: bool = False) -> forms.CharField:
    attributes = {"class": "vTextField", "style": "width: 40em; max-width: 95%", "autofocus": autofocus}
    return forms.CharField(required=required, max_length=2000, widget=forms.TextInput(attributes), help_text=help_text)


def _each_resource() -> forms.BooleanField:
    return forms.BooleanField(
        label="One dataset for each JSON or CSV resource",
        required=False,
        help_text="Otherwise a package needs exactly one JSON resource, or else exactly one CSV resource.",
    )


class RegisterForm(forms.Form):
    package = _line(
        "Its name or id, or the address of its page or of one of its resources on HDX.", required=True, autofocus=True
    )
    each_resource = _each_resource()


class HarvestForm(forms.Form):
    search = _line("Words or a query, as in HDX's own search. *:* matches all of HDX.", autofocus=True)
    country = _line("ISO2 or ISO3 codes or names, separated by commas: YE, SOM, Haiti.")
    organisation = _line("Names as their HDX addresses have them, separated by commas: ocha-yemen, wfp.")
    each_resource = _each_resource()

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        try:
            data["filters"] = searches.filters(data.get("country", ""), data.get("organisation", ""))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not self.errors and not data["filters"] and not data["search"]:
            raise forms.ValidationError("Give a search, a country or an organisation.")
        return data


class TagsForm(forms.Form):
    own_tags = _line("Separated by commas. They stay when the dataset is refreshed from HDX.", autofocus=True)


class ChoiceForm(forms.Form):
    EACH = "*"

    def __init__(self, dataset: Dataset, data: Any) -> None:
        super().__init__(data)
        data_first = sorted(dataset.choices, key=lambda choice: choice[2] not in DATA_FORMATS)
        choices = [(key, f"{name or key} ({kind or 'no format'})") for key, name, kind in data_first]
        if not dataset.from_gateway and any(kind in DATA_FORMATS for _, _, kind in dataset.choices):
            choices.append((self.EACH, "One dataset for each JSON or CSV resource"))
        self.fields["resource"] = forms.ChoiceField(choices=choices, widget=forms.RadioSelect({"class": "radiolist"}))
