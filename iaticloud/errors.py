"""The errors that reach a user as a message."""


class Refused(Exception):
    """Something a user can put right. Commands and pages show the message, without a stack trace."""


class Interrupted(Refused):
    """The run was stopped by something around it, and would succeed if it ran again."""


class IndexChanging(Refused):
    """The cores do not show one state at the moment. The same request will succeed later."""


class DownloadFailed(Refused):
    """A remote file could not be had."""


class SourceDown(DownloadFailed):
    """The same request may succeed later."""
