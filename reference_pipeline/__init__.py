"""Links the references of scholarly papers to the records that they cite. `pipeline` drives the work; `parsing`,
`catalogue` and `resolving` do it; `text` is what those three share.
"""
