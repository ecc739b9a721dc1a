"""The one exception that reaches users without a traceback."""


class UserError(Exception):
    """Something the user can mend. The message names the file, the place, the cause and the mend."""
