"""A country's brief: its aid in its own currency and fiscal years, as a page that prints and as a workbook."""
