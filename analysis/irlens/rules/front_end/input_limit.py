"""The input is past one of irlens's limits on size, nesting or digits.

The message names the limit. The limits lie well above real files, and keep a damaged or runaway one from
taking minutes or all memory. The text may be valid, but what lies past the limit has not been checked.

The limit on a file's size is the setting `budgets.file-megabytes`.
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("input-limit", Severity.ERROR, __doc__)
