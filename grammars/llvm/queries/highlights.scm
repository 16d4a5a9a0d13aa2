(comment) @comment

["define" "declare" "attributes"] @keyword.function
(opcode) @keyword.operator
(keyword) @keyword.modifier
(label) @label
(type) @type.builtin
(number) @number
(string) @string

(local_name) @variable
(global_name) @constant
(comdat_name) @module
[(metadata_name) (summary_name) (attribute_group_name)] @attribute
(contents) @comment.documentation

(header (global_name) @function)
(function_declaration (global_name) @function)
(type_definition (local_name) @type)

((type) @_type . (local_name) @label
  (#eq? @_type "label"))

((keyword) @boolean
  (#any-of? @boolean "true" "false"))

((keyword) @constant.builtin
  (#any-of? @constant.builtin "null" "none" "undef" "poison" "zeroinitializer"))
