from django.apps import AppConfig


class HdxAdapterConfig(AppConfig):
    name = "hdx_adapter"
    verbose_name = "HDX"
