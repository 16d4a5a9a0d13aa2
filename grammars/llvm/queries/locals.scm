(module) @local.scope
(function_definition) @local.scope

(header (local_name) @local.definition.parameter)
(instruction result: (local_name) @local.definition.var)
(header (global_name) @local.definition.function (#set! definition.function.scope "parent"))
(function_declaration (global_name) @local.definition.function)
(global_definition name: (global_name) @local.definition.var)
(type_definition name: (local_name) @local.definition.type)

[(local_name) (global_name)] @local.reference
