"""The services that import, update, edit and dump the stored rates. Tasks, commands and the admin call them."""
