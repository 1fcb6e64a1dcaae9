from django.apps import AppConfig


class DirectIndexingConfig(AppConfig):
    name = "direct_indexing"
    verbose_name = "IATI data"
