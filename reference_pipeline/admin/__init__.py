"""The admin pages of the catalogue and of the pipeline's results."""

from reference_pipeline.admin.catalogue import *  # noqa: F403
from reference_pipeline.admin.curation import *  # noqa: F403
from reference_pipeline.admin.pipeline import *  # noqa: F403
