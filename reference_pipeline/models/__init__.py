"""The tables of the catalogue and of the pipeline's results."""

from reference_pipeline.models.catalogue import *  # noqa: F403
from reference_pipeline.models.curation import *  # noqa: F403
from reference_pipeline.models.pipeline import *  # noqa: F403
