"""Tells publishers how good their data is: validation as a service, and each publisher's report."""
