from reference_pipeline.admin.catalogue import *  # noqa: F403
from reference_pipeline.admin.pipeline import *  # noqa: F403
