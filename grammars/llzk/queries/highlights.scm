(comment) @comment
(chunk_separator) @keyword.directive
(metadata) @comment

(value) @variable
(block_name) @label
(symbol) @module
(type_name) @type
(attribute_name) @attribute
(number) @number
(string) @string
(op_name) @function.builtin

((op_name) @keyword
  (#any-of? @keyword
    "module" "struct.def" "struct.member" "function.def" "function.return" "global.def" "include.from"
    "poly.template" "poly.param" "poly.expr" "verif.contract" "scf.if" "scf.for" "scf.while" "scf.condition"
    "scf.yield"))

((word) @keyword
  (#any-of? @keyword
    "as" "attributes" "case" "const" "default" "do" "else" "for" "in" "iter_args" "loc" "private" "public" "step"
    "to" "affine_map"))

((word) @type.builtin
  (#match? @type.builtin "^(index|none|i[0-9]+)$"))

(group (word) @property)

((word) @boolean
  (#any-of? @boolean "true" "false"))

((alias_name) @type.definition
  (#match? @type.definition "^!"))

((alias_name) @attribute
  (#match? @attribute "^#"))

["(" ")" "[" "]" "{" "}" "<" ">"] @punctuation.bracket
["," ":" "::"] @punctuation.delimiter
["=" "->" "+" "-" "*" "?"] @operator
