"""Settings of hdx_adapter."""
