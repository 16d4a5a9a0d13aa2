"""irlens itself failed on this function or file.

This is a fault in irlens and says nothing about the input, except that part of it has not been checked. The
other functions are checked as usual. Please report it, with the function and the message.
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("internal-error", Severity.ERROR, __doc__)
