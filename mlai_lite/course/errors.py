"""The one kind of failure that the command line reports without a traceback."""


class CourseError(Exception):
    """A problem that the user can put right. The message gives the cause and the remedy."""
