"""The services that change datasets, in the database and the core. Tasks, commands, views and the admin call them."""
