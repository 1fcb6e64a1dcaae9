"""The admin's lists, pages and forms for HDX datasets."""

from hdx_adapter.admin import datasets  # noqa: F401 (importing it registers the models)
