"""The specialised metadata nodes of debug information, their fields, and DWARF's enumerators."""

from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.metadata import TUPLE


class FieldSpec(NamedTuple):
    name: str
    takes: tuple[str, ...]
    """Any of: `string`, `bool`, `int`, `u16` and its like, or a key of `NODE_CLASSES` or `ENUMERATIONS`."""
    summary: str
    is_required: bool


class NodeSpec(NamedTuple):
    summary: str
    fields: dict[str, FieldSpec]
    tags: frozenset[str]
    """What `tag` may be. Empty for anything."""


def _kinds(names: str) -> frozenset[str]:
    return frozenset(f"!DI{name}" for name in names.split())


_TYPES = _kinds("BasicType DerivedType CompositeType SubroutineType StringType SubrangeType FixedPointType")
_LOCAL_SCOPES = _kinds("Subprogram LexicalBlock LexicalBlockFile")

NODE_CLASSES: dict[str, frozenset[str]] = {
    "node": frozenset(),
    "list": frozenset({TUPLE}),
    "type": _TYPES,
    "local scope": _LOCAL_SCOPES,
    "scope": _TYPES | _LOCAL_SCOPES | _kinds("File CompileUnit Namespace Module CommonBlock"),
    "variable": _kinds("LocalVariable GlobalVariable"),
    **{
        f"!DI{name}": _kinds(name)
        for name in ("File", "Location", "Expression", "CompileUnit", "Subprogram", "SubroutineType")
    },
    **{f"!DI{name}": _kinds(name) for name in ("GlobalVariable", "DerivedType")},
}
"""The kinds of node in each class. An empty set stands for any metadata."""

_BOUND = "int|variable|!DIExpression"
_FIELDS = {
    "tag": ("DW_TAG_", "The kind of DWARF entry."),
    "name": ("string", "The name in the source."),
    "linkageName": ("string", "The name of the symbol."),
    "scope": ("scope", "What it is declared in."),
    "file": ("!DIFile", "The source file."),
    "line": ("u32", "The line, counted from 1. 0 means none."),
    "column": ("u16", "The column, counted from 1. 0 means none."),
    "inlinedAt": ("!DILocation", "The call that was inlined to give this code."),
    "isImplicitCode": ("bool", "The compiler added this code, so coverage passes over it."),
    "atomGroup": ("u64", "The step in the source that the instruction is part of."),
    "atomRank": ("u8", "How well the instruction stands for its step; 1 is best."),
    "type": ("type", "Its type."),
    "baseType": ("type", "The type that this one is made from. `null` is `void`."),
    "size": ("u64|node", "The size in bits."),
    "offset": ("u64|node", "The offset in bits."),
    "align": ("u32", "The alignment in bits."),
    "dataSize": ("u32", "The bits that hold the value, where that is less than the size."),
    "encoding": ("DW_ATE_", "How the bits stand for a value."),
    "flags": ("DIFlag", "Properties, joined by `|`."),
    "spFlags": ("DISPFlag", "Properties of the function, joined by `|`."),
    "annotations": ("node", "Pairs of a name and a value, such as BTF tags."),
    "num_extra_inhabitants": ("u32", "The number of bit patterns that are no value."),
    "extraData": ("node", "By tag: a member's constant, a bit-field's storage offset, a pointer's class."),
    "dwarfAddressSpace": ("u32", "The address space that the pointer points into."),
    "ptrAuthKey": ("u3", "The key that the pointer is signed with."),
    "ptrAuthIsAddressDiscriminated": ("bool", "The signature depends on where the pointer is stored."),
    "ptrAuthExtraDiscriminator": ("u16", "A constant that the signature depends on."),
    "ptrAuthIsaPointer": ("bool", "It is an Objective-C `isa` pointer."),
    "ptrAuthAuthenticatesNullValues": ("bool", "Null is signed too."),
    "elements": ("list", "The members, enumerators or subranges."),
    "runtimeLang": ("DW_LANG_", "The language whose runtime knows the type."),
    "enumKind": ("DW_APPLE_ENUM_KIND_", "Whether values other than the enumerators may occur."),
    "vtableHolder": ("type", "The class that holds the pointer to the virtual table."),
    "templateParams": ("list", "The template's arguments."),
    "identifier": ("string", "A name by which equal types of several modules are merged."),
    "discriminator": ("!DIDerivedType", "The member that tells which variant is there."),
    "dataLocation": ("node", "Where the data of an array with a descriptor is."),
    "associated": ("node", "Whether a Fortran pointer has a target."),
    "allocated": ("node", "Whether a Fortran array is allocated."),
    "rank": ("int|node", "The number of dimensions."),
    "specification": ("node", "The generic type that this one specialises."),
    "bitStride": ("node", "The bits from one element to the next."),
    "count": (_BOUND, "The number of elements; -1 if unknown."),
    "lowerBound": (_BOUND, "The first index."),
    "upperBound": (_BOUND, "The last index."),
    "stride": (_BOUND, "The distance from one element to the next."),
    "bias": ("int|node", "What is added to the stored bits to give the value."),
    "value": ("node", "Its value."),
    "isUnsigned": ("bool", "The value has no sign."),
    "kind": ("FixedPointKind", "What the scale is a power or a ratio of."),
    "factor": ("int", "The exponent of the scale."),
    "numerator": ("int", "The numerator of the scale."),
    "denominator": ("int", "The denominator of the scale."),
    "stringLength": ("node", "The variable that holds the length."),
    "stringLengthExpression": ("node", "Computes where the length is."),
    "stringLocationExpression": ("node", "Computes where the characters are."),
    "charType": ("node", "The type of a character."),
    "cc": ("DW_CC_", "The calling convention."),
    "types": ("list", "The result's type, then those of the parameters. `null` is `void`."),
    "filename": ("string", "The file's path."),
    "directory": ("string", "The folder that a relative path starts from."),
    "checksumkind": ("CSK_", "The hash function of the checksum."),
    "checksum": ("string", "The hash of the file, in hexadecimal."),
    "source": ("string", "The text of the file."),
    "language": ("DW_LANG_", "The source language."),
    "sourceLanguageName": ("DW_LNAME_", "The source language, as DWARF 6 names it."),
    "sourceLanguageVersion": ("u32", "The version of the source language."),
    "dialect": ("DW_LLVM_LANG_DIALECT_", "The dialect of the source language."),
    "producer": ("string", "The compiler."),
    "isOptimized": ("bool", "The code was optimised."),
    "runtimeVersion": ("u32", "The version of Objective-C's runtime."),
    "splitDebugFilename": ("string", "The `.dwo` file."),
    "emissionKind": ("EmissionKind", "How much debug information is emitted."),
    "enums": ("list", "The enumeration types."),
    "retainedTypes": ("list", "The types that are emitted even if nothing uses them."),
    "globals": ("list", "The global variables."),
    "imports": ("list", "The `using` declarations and imported modules."),
    "macros": ("list", "The preprocessor's macros."),
    "dwoId": ("u64", "The hash that ties a skeleton unit to its `.dwo` file."),
    "splitDebugInlining": ("bool", "The skeleton unit describes inlined calls too."),
    "debugInfoForProfiling": ("bool", "It has what sample profiles need."),
    "nameTableKind": ("NameTableKind", "Which index of names is emitted."),
    "rangesBaseAddress": ("bool", "Address ranges are written from a base address."),
    "sysroot": ("string", "The root of the system's headers."),
    "sdk": ("string", "The SDK's name."),
    "isLocal": ("bool", "Other units cannot see it."),
    "isDefinition": ("bool", "It is defined here."),
    "scopeLine": ("u32", "The line on which the body begins."),
    "containingType": ("type", "The class whose virtual table holds the function."),
    "virtuality": ("DW_VIRTUALITY_", "Whether the function is virtual."),
    "virtualIndex": ("u32", "Its slot in the virtual table."),
    "thisAdjustment": ("int", "What is added to `this` on entry."),
    "unit": ("!DICompileUnit", "The compile unit that defines it."),
    "declaration": ("node", "The declaration that this defines."),
    "retainedNodes": ("list", "The locals that are described even if they were optimised away."),
    "thrownTypes": ("list", "The types that it may throw."),
    "targetFuncName": ("string", "The function that this trampoline leads to."),
    "keyInstructions": ("bool", "Its locations have `atomGroup`s."),
    "exportSymbols": ("bool", "It is an inline namespace."),
    "nodes": ("list", "The macros and the included files."),
    "configMacros": ("string", "The macros that the module was built with."),
    "includePath": ("string", "Where the module's map is."),
    "apinotes": ("string", "The file with the module's API notes."),
    "isDecl": ("bool", "The module is defined elsewhere."),
    "defaulted": ("bool", "The argument is the default one."),
    "arg": ("u16", "Which parameter it is, counted from 1."),
    "isArtificial": ("bool", "The compiler added it."),
    "coroSuspendIdx": ("u32", "The suspension that the label follows."),
    "var": ("!DIGlobalVariable", "The variable."),
    "expr": ("!DIExpression", "Computes the variable from the global's address."),
    "setter": ("string", "The method that writes the property."),
    "getter": ("string", "The method that reads the property."),
    "attributes": ("u32", "The property's attributes, as bits."),
    "entity": ("node", "What is imported."),
    "header": ("string", "The entry's first operand."),
    "operands": ("operands", "The entry's other operands."),
}

# A field that is required ends in `*`. After `=` comes what it takes in this node.
_PLACE = "name file line scope"
_NODES = {
    "Location": (
        "A line and column of the source, in a scope.",
        "line column scope*=local_scope inlinedAt isImplicitCode atomGroup atomRank",
    ),
    "File": ("A source file.", "filename* directory* checksumkind checksum source"),
    "CompileUnit": (
        "One compiled source file, with all that it includes.",
        "language sourceLanguageName sourceLanguageVersion dialect file* producer isOptimized flags=string "
        "runtimeVersion splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId "
        "splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk",
    ),
    "Subprogram": (
        "A function of the source.",
        f"{_PLACE} linkageName type=!DISubroutineType isLocal isDefinition scopeLine containingType "
        "virtuality virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams "
        "declaration=!DISubprogram retainedNodes thrownTypes annotations targetFuncName keyInstructions",
    ),
    "LexicalBlock": ("A block of the source.", "scope*=local_scope file line column"),
    "LexicalBlockFile": (
        "Part of a block that is in another file, or that a profile must tell apart.",
        "scope*=local_scope file discriminator*=u32",
    ),
    "Namespace": ("A namespace.", "scope* name exportSymbols"),
    "Module": ("A module.", "scope*=node name* configMacros includePath apinotes file line isDecl"),
    "CommonBlock": ("A Fortran common block.", "scope* declaration name file line"),
    "LocalVariable": (
        "A local variable or a parameter.",
        "name arg scope*=local_scope file line type flags align annotations",
    ),
    "GlobalVariable": (
        "A global variable.",
        f"{_PLACE} linkageName type isLocal isDefinition templateParams declaration=!DIDerivedType align "
        "annotations",
    ),
    "GlobalVariableExpression": ("Ties a global variable of the source to a global.", "var* expr*"),
    "Label": ("A label.", "scope*=local_scope name* file* line* column isArtificial coroSuspendIdx"),
    "BasicType": (
        "A type without parts, such as `int`.",
        f"tag {_PLACE} size align dataSize encoding num_extra_inhabitants flags",
    ),
    "FixedPointType": (
        "A fixed-point type.",
        f"tag {_PLACE} size align encoding flags kind factor numerator denominator",
    ),
    "StringType": (
        "A Fortran string type.",
        "tag name stringLength stringLengthExpression stringLocationExpression size align encoding charType",
    ),
    "DerivedType": (
        "A pointer, a qualified type, a typedef or a member.",
        f"tag* {_PLACE} baseType* size align offset flags extraData dwarfAddressSpace annotations ptrAuthKey "
        "ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer "
        "ptrAuthAuthenticatesNullValues",
    ),
    "CompositeType": (
        "A structure, class, union, array or enumeration.",
        f"tag* {_PLACE} baseType size align offset flags elements runtimeLang enumKind vtableHolder "
        "templateParams identifier discriminator dataLocation associated allocated rank annotations "
        "num_extra_inhabitants specification bitStride",
    ),
    "SubroutineType": ("The type of a function.", "flags cc types*"),
    "SubrangeType": (
        "A range of another type, as in Ada.",
        f"{_PLACE} baseType size align flags lowerBound=int|node upperBound=int|node stride=int|node bias",
    ),
    "Subrange": ("One dimension of an array.", "count lowerBound upperBound stride"),
    "GenericSubrange": ("Each dimension of an array of any rank.", "count lowerBound upperBound stride"),
    "Enumerator": ("One constant of an enumeration.", "name* value*=int isUnsigned"),
    "TemplateTypeParameter": ("A type that a template is given.", "name type* defaulted"),
    "TemplateValueParameter": ("A value that a template is given.", "tag name type defaulted value*"),
    "ObjCProperty": ("An Objective-C property.", "name file line setter getter attributes type"),
    "ImportedEntity": ("A `using` or an import.", "tag* scope* entity file=node line name elements"),
    "Macro": ("A `#define` or `#undef`.", "type*=DW_MACINFO_ line name* value=string"),
    "MacroFile": ("An included file, with its macros.", "type=DW_MACINFO_ line file* nodes"),
    "AssignID": ("Ties a store to its `#dbg_assign` records.", ""),
    "Expression": ("DWARF operations that compute a variable from a value or an address.", ""),
    "ArgList": ("The values that `DW_OP_LLVM_arg` refers to.", ""),
}
NODES = {
    **{f"!DI{name}": entry for name, entry in _NODES.items()},
    "!GenericDINode": ("A DWARF entry for which there is no node of its own.", "tag* header operands"),
}

_TAGS = {
    "!DIBasicType": "base_type unspecified_type string_type",
    "!DIStringType": "string_type",
    "!DIDerivedType": "typedef pointer_type ptr_to_member_type reference_type rvalue_reference_type "
    "const_type immutable_type volatile_type restrict_type atomic_type LLVM_ptrauth_type member variable "
    "inheritance friend set_type template_alias",
    "!DICompositeType": "array_type structure_type union_type enumeration_type class_type variant_part "
    "variant namelist",
    "!DITemplateValueParameter": "template_value_parameter GNU_template_template_param "
    "GNU_template_parameter_pack",
    "!DIImportedEntity": "imported_module imported_declaration",
}


@cache
def node_spec(kind: str) -> NodeSpec | None:
    if kind not in NODES:
        return None
    summary, written = NODES[kind]
    fields = {}
    for entry in written.split():
        marked, _, own = entry.partition("=")
        name = marked.removesuffix("*")
        takes = own.replace("local_scope", "local scope") or _FIELDS[name][0]
        fields[name] = FieldSpec(name, tuple(takes.split("|")), _FIELDS[name][1], name != marked)
    return NodeSpec(summary, fields, frozenset(f"DW_TAG_{tag}" for tag in _TAGS.get(kind, "").split()))


_LANGUAGES = (
    "C C_plus_plus C_sharp ObjC ObjC_plus_plus Java Kotlin Python Ruby Go Haskell OCaml Rust Swift Julia D "
    "Dylan Zig Crystal Mojo Move Hylo Modula2 Modula3 PLI UPC BLISS RenderScript Assembly HIP SYCL Metal "
    "GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL"
)
OPERAND_COUNTS = {
    **dict.fromkeys(("constu", "consts", "plus_uconst", "deref_size", "regx", "LLVM_arg"), 1),
    **dict.fromkeys(("LLVM_tag_offset", "LLVM_entry_value", *(f"breg{n}" for n in range(32))), 1),
    **dict.fromkeys(("bregx", "LLVM_fragment", "LLVM_convert"), 2),
    **dict.fromkeys(("LLVM_extract_bits_sext", "LLVM_extract_bits_zext"), 2),
    **dict.fromkeys((f"{name}{n}" for name in ("lit", "reg") for n in range(32)), 0),
    **dict.fromkeys(("deref", "xderef", "dup", "drop", "over", "swap", "rot", "stack_value"), 0),
    **dict.fromkeys(("plus", "minus", "mul", "div", "mod", "neg", "abs", "shl", "shr", "shra"), 0),
    **dict.fromkeys(("and", "or", "xor", "not", "eq", "ne", "lt", "le", "gt", "ge"), 0),
    **dict.fromkeys(("push_object_address", "LLVM_implicit_pointer"), 0),
}
"""Of the `DW_OP_`s that a `!DIExpression` may hold."""

# The greatest number that may stand in place of a name, and the names without their prefix.
ENUMERATIONS = {
    "DW_TAG_": (
        0xFFFF,
        f"{' '.join(_TAGS.values())} null entry_point formal_parameter label lexical_block compile_unit "
        "subroutine_type unspecified_parameters common_block common_inclusion inlined_subroutine module "
        "subrange_type with_stmt access_declaration catch_block constant enumerator file_type namelist_item "
        "packed_type subprogram template_type_parameter thrown_type try_block dwarf_procedure interface_type "
        "namespace partial_unit imported_unit condition shared_type type_unit coarray_type generic_subrange "
        "dynamic_type call_site call_site_parameter skeleton_unit APPLE_property LLVM_annotation "
        "GNU_formal_parameter_pack",
    ),
    "DW_ATE_": (
        0xFF,
        "address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float "
        "packed_decimal numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII",
    ),
    "DW_LANG_": (
        0xFFFF,
        f"{_LANGUAGES} C89 C99 C11 C17 C_plus_plus_03 C_plus_plus_11 C_plus_plus_14 C_plus_plus_17 "
        "C_plus_plus_20 Ada83 Ada95 Ada2005 Ada2012 Cobol74 Cobol85 Fortran77 Fortran90 Fortran95 Fortran03 "
        "Fortran08 Fortran18 Pascal83 OpenCL Mips_Assembler GOOGLE_RenderScript BORLAND_Delphi",
    ),
    "DW_LNAME_": (0xFFFF, f"{_LANGUAGES} Ada Cobol Fortran Pascal OpenCL_C"),
    "DW_LLVM_LANG_DIALECT_": (0xFFFF, "simt tile"),
    "DW_VIRTUALITY_": (2, "none virtual pure_virtual"),
    "DW_CC_": (
        0xFF,
        "normal program nocall pass_by_reference pass_by_value BORLAND_safecall BORLAND_stdcall "
        "BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall LLVM_Win64 "
        "LLVM_vectorcall LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction "
        "LLVM_OpenCLKernel LLVM_DeviceKernel LLVM_Swift LLVM_SwiftTail LLVM_PreserveMost LLVM_PreserveAll "
        "LLVM_PreserveNone LLVM_X86RegCall LLVM_M68kRTD LLVM_RISCVVectorCall LLVM_RISCVVLSCall",
    ),
    "DW_MACINFO_": (0xFF, "define undef start_file end_file vendor_ext"),
    "DW_APPLE_ENUM_KIND_": (1, "Closed Open"),
    "DW_OP_": (
        (1 << 64) - 1,
        f"{' '.join(OPERAND_COUNTS)} addr piece bit_piece entry_value implicit_value fbreg bra skip nop",
    ),
    "DIFlag": (
        0xFFFFFFFF,
        "Zero Private Protected Public FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit "
        "ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols "
        "SingleInheritance MultipleInheritance VirtualInheritance IntroducedVirtual BitField NoReturn "
        "TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian "
        "Prototyped AllCallsDescribed NameIsSimplified IndirectVirtualBase",
    ),
    "DISPFlag": (
        0xFFFFFFFF,
        "Zero Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram "
        "Deleted ObjCDirect",
    ),
    "CSK_": (3, "MD5 SHA1 SHA256"),
    "EmissionKind": (3, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly"),
    "NameTableKind": (3, "Default GNU None Apple"),
    "FixedPointKind": (2, "Binary Decimal Rational"),
}


def prefix_of(enumeration: str) -> str:
    return "" if enumeration.endswith("Kind") else enumeration


@cache
def enumerators(enumeration: str) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(prefix_of(enumeration) + name for name in ENUMERATIONS[enumeration][1].split())
    )
