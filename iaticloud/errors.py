class Refused(Exception):
    """Something a user can put right. Commands and pages show the message, without a stack trace."""
