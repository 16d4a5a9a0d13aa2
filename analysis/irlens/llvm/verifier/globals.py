"""The verifier of global values: function headers, variables, aliases and ifuncs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from irlens.ir.core import Constant
from irlens.llvm.constants import Aggregate, Expression, FloatConstant, Global, IntConstant, Null
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.parser.entities import EntityParser, GlobalParts, Header, Signature
from irlens.llvm.parser.lexer import ParseDiagnostic, ParseError
from irlens.llvm.parser.metadata import Attachment
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.types import I32, LABEL, METADATA, TOKEN, VOID, X86_AMX, ArrayType, PointerType, StructType
from irlens.llvm.verifier import attributes
from irlens.llvm.verifier.instruction import check_address_taken
from irlens.llvm.verifier.violation import ViolationError, placed, require, violation_of

_DECLARING_LINKAGES = ("external", "extern_weak")
_FOR_INTRINSICS = (METADATA, TOKEN, LABEL, X86_AMX)
_KERNELS = frozenset({"amdgpu_kernel", "spir_kernel"})
_SHADERS = frozenset({"amdgpu_kernel", "amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs"})
_NEVER_VARIADIC = _KERNELS | _SHADERS | {"fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device"}


def verify_header(head: Header, symbols: SymbolTable) -> Iterator[ParseDiagnostic]:
    """For one that has a signature."""
    declared, signature, tokens = head.declared, head.signature, head.tokens
    assert declared and signature
    is_intrinsic = declared.name.startswith(("@llvm.", '@"llvm.'))
    violation = violation_of(
        attributes.check_value_attributes, signature.result_attributes, signature.type.result
    )
    yield from placed(violation, tokens, 0, head.name_at)
    for position, span in enumerate(head.parameter_spans):
        yield from placed(violation_of(_check_parameter, signature, position, is_intrinsic), tokens, *span)
    if violation := violation_of(_check_function, declared, signature, tokens[0] == "define", is_intrinsic):
        at = tokens.index(violation.word) if violation.word and violation.word in tokens else head.name_at
        yield from () if attributes.has_invalid_group(tokens, symbols) else placed(violation, tokens, at, at)
    elif declared.name.startswith("@llvm."):
        from irlens.llvm.verifier.intrinsics import unknown_intrinsic

        yield from unknown_intrinsic(declared.name.removeprefix("@llvm."), head.name_at)


def verify_attached(
    attached: Sequence[Attachment], owner: str, symbols: SymbolTable
) -> Iterator[ParseDiagnostic]:
    """`owner` is `define`, `declare` or `global`."""
    if any(attachment.kind != "dbg" for attachment in attached):
        from irlens.llvm.verifier.metadata import Site, attachment_problem, verify_kinds

        yield from verify_kinds(attached, owner)
        for kind, node, at in attached:
            if problem := attachment_problem(symbols, kind, node, Site(owner)):
                yield ParseDiagnostic("invalid-op", problem, at, at)


def _check_parameter(signature: Signature, position: int, is_intrinsic: bool) -> None:
    own, type = signature.parameter_attributes[position], signature.type.parameters[position]
    if type in _FOR_INTRINSICS and not is_intrinsic:
        raise ViolationError(f"only an intrinsic takes {type}", code="type-mismatch")
    if own:
        attributes.check_value_attributes(own, type)
        require(is_intrinsic or "immarg" not in own, "`immarg` is only for intrinsics", "immarg")
        require("elementtype" not in own, "`elementtype` is only for calls", "elementtype")


def _check_function(declared: Global, signature: Signature, is_definition: bool, is_intrinsic: bool) -> None:
    own, leading, type = signature.attributes, signature.result_attributes, signature.type
    linkage = declared.linkage
    require(linkage not in ("common", "appending"), f"a function cannot have `{linkage}` linkage", linkage)
    if linkage and is_definition == (linkage in _DECLARING_LINKAGES):
        what = "function" if is_definition else "declaration"
        raise ViolationError(f"this {what} cannot have `{linkage}` linkage", linkage)
    _check_symbol({**leading, **own}, linkage)
    require(not (is_definition and is_intrinsic), "an intrinsic cannot be defined")
    require(is_definition or "personality" not in own, "a declaration has no `personality`", "personality")
    if type.result in _FOR_INTRINSICS and not is_intrinsic:
        raise ViolationError(f"only an intrinsic returns {type.result}", code="type-mismatch")
    require("builtin" not in own, "`builtin` is only for calls", "builtin")
    require("jumptable" not in own or "unnamed_addr" in own, "`jumptable` needs `unnamed_addr`", "jumptable")
    attributes.check_function_attributes(own)
    attributes.check_against_type(own, type)
    attributes.check_parameter_list(signature.parameter_attributes, type)
    passed = {name for parameter in signature.parameter_attributes for name in parameter}
    require("sret" not in passed or type.result is VOID, "a function with `sret` returns void", "sret")
    if "x86_intrcc" in leading and type.parameters:
        require(
            "byval" in signature.parameter_attributes[0], "the first parameter must be `byval`", "x86_intrcc"
        )
    for convention in leading.keys() & _NEVER_VARIADIC:
        require(not type.is_variadic, f"`{convention}` takes no variable arguments", convention)
        require(convention not in _KERNELS or type.result is VOID, "a kernel returns void", convention)
        for name in passed & {"sret", "byval"} if convention in _SHADERS else ():
            raise ViolationError(f"`{convention}` takes no `{name}`", name)


def _check_symbol(own: Attributes, linkage: str) -> None:
    """What functions, variables and aliases have in common."""
    for visibility in own.keys() & {"hidden", "protected"}:
        require(linkage not in ("private", "internal"), f"a `{linkage}` symbol has no visibility", visibility)
    is_declaration = linkage in (*_DECLARING_LINKAGES, "available_externally")
    require(is_declaration or "dllimport" not in own, "only a declaration can be `dllimport`", "dllimport")
    require(not is_declaration or "comdat" not in own, "a declaration cannot be in a comdat", "comdat")


def check_global(parts: GlobalParts, symbols: SymbolTable) -> None:
    declared, own, value = parts
    linkage, type = declared.linkage, declared.value_type
    attributes.check_exclusive(own)
    _check_symbol(own, linkage)
    if declared.kind in ("alias", "ifunc"):
        is_valid = linkage not in ("common", "appending", "extern_weak")
        require(is_valid, f"an {declared.kind} cannot have `{linkage}` linkage", linkage)
        if value:
            (_check_alias if declared.kind == "alias" else _check_resolver)(declared, value, symbols)
        return
    require(not getattr(type, "is_scalable", False), "a global cannot hold a scalable vector")
    require(
        linkage != "appending" or isinstance(type, ArrayType), "only an array can be `appending`", linkage
    )
    if linkage == "common":
        require(declared.kind == "variable" and "comdat" not in own, "this cannot be `common`", linkage)
        require(value and _may_be_zero(value), "a `common` variable starts as zero", linkage)
    if declared.name in ("@llvm.used", "@llvm.compiler.used", "@llvm.global_ctors", "@llvm.global_dtors"):
        _check_special_array(declared, value)
    elif value:
        for element in value.elements if isinstance(value, Aggregate) else (value,):
            check_address_taken(element)


def _may_be_zero(value: Constant) -> bool:
    if isinstance(value, Aggregate):
        return all(map(_may_be_zero, value.elements))
    if isinstance(value, FloatConstant):
        return not value.name.lower().partition("e")[0].strip("+0.xfklmhr")
    return isinstance(value, Null) or not (
        value.value if isinstance(value, IntConstant) else value.name[0] != "c"
    )


def _check_special_array(declared: Global, value: Constant | None) -> None:
    name, type = declared.name, declared.value_type
    require(not value or declared.linkage == "appending", f"{name} must be `appending`")
    if not isinstance(type, ArrayType):
        return
    if name.endswith("tors"):
        fields = type.element.fields if isinstance(type.element, StructType) else ()
        is_entry = len(fields) == 3 and fields[0] is I32 and all(f.has_pointer for f in fields[1:])
        require(is_entry, f"each entry of {name} is {{ i32, ptr, ptr }}")
    else:
        require(isinstance(type.element, PointerType), f"{name} is an array of pointers")
        require(not value or not type.count or isinstance(value, Aggregate), f"{name} must list its globals")
        for element in value.elements if isinstance(value, Aggregate) else ():
            require(next(_globals_in(element), None), f"{name} lists only globals", element.name)


def _globals_in(value: Constant) -> Iterator[Global]:
    if isinstance(value, Global):
        yield value
    for operand in value.operands if isinstance(value, Expression) else ():
        yield from _globals_in(operand)


def _check_alias(alias: Global, aliasee: Constant, symbols: SymbolTable) -> None:
    require(isinstance(aliasee, Global | Expression), "an alias stands for a global")
    if alias.linkage == "available_externally":
        return
    pending, seen = list(_globals_in(aliasee)), set()
    for target in pending:
        require(target.name != alias.name, "these aliases form a cycle")
        is_declaration = target.linkage in (*_DECLARING_LINKAGES, "available_externally")
        require(
            not is_declaration,
            f"an alias needs a definition, and {target.name} is only declared",
            target.name,
        )
        if target.kind == "alias" and target not in seen:
            seen.add(target)
            require(not target.is_interposable, f"the alias {target.name} may be replaced", target.name)
            pending += symbols.ask(_targets_of, target.name)


def _targets_of(symbols: SymbolTable, alias: str) -> tuple[Global, ...]:
    with suppress(ParseError):
        aliasee = EntityParser(symbols.definitions[alias].text, symbols).global_definition().value
        return tuple(_globals_in(aliasee)) if aliasee else ()
    return ()


def _check_resolver(ifunc: Global, resolver: Constant, symbols: SymbolTable) -> None:
    for target in _globals_in(resolver):
        if target.kind not in ("", "alias"):
            signature = symbols.signature(target.name)
            is_defined = target.linkage not in (*_DECLARING_LINKAGES, "available_externally")
            require(signature and is_defined, "a resolver is a function that is defined here", target.name)
            require(
                signature and signature.type.result.has_pointer, "a resolver returns a pointer", target.name
            )
