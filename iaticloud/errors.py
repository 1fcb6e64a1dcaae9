class Refused(Exception):
    """Something a user can put right. Commands and pages show the message, without a stack trace."""


class IndexChanging(Refused):
    """The cores do not show one state at the moment. The same request will succeed later."""


class DownloadFailed(Refused):
    """A remote file could not be had."""


class SourceDown(DownloadFailed):
    """The same request may succeed later."""
