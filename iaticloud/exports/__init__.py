"""Writes headings and rows as a stream of CSV, XLSX or Parquet. Nothing here knows where the rows come from."""
