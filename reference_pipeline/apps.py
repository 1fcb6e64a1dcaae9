from django.apps import AppConfig


class ReferencePipelineConfig(AppConfig):
    name = "reference_pipeline"
    verbose_name = "References"
