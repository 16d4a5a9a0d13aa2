"""The text is in a spelling that today's tools no longer read.

The message gives the current spelling, and where the change is mechanical the fix makes it.

```llzk
module attributes {veridise.lang = "llzk"} {
}
```
"""

from irlens.rules.registry import Rule, Severity

RULE = Rule("old-syntax", Severity.ERROR, __doc__)
