"""The read-only query API: Solr's select parameters over every public core, and the endpoints that apps declare.

It knows no app's data, and apps use it through `interface` alone. A request passes from `views` through `formats` and
`select` to `components`, `results`, `query` and `protocol`, and imports run in that direction only.
"""
