"""Settings of reference_pipeline."""
