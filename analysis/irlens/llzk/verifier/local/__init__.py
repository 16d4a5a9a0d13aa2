"""Verifies what an op's own text settles, once it fits its table entry."""

from irlens.llzk.form import LlzkForm
from irlens.llzk.verifier.local import containers, declarations, scalars
from irlens.llzk.verifier.local.common import Describe
from irlens.llzk.verifier.violations import Violations, invalid

_CHECKS = containers.CHECKS | declarations.CHECKS | scalars.CHECKS


def verify_form(form: LlzkForm, describe: Describe) -> Violations:
    name = form.spec.name
    if "llzk.main" in form.attributes and name != "builtin.module":
        yield invalid("only a module can have `llzk.main`")
    if form.spec.agreeing:
        yield from scalars.agreement(form, describe)
    if check := _CHECKS.get(name):
        yield from check(form, describe)
