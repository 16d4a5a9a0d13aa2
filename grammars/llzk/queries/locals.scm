(source_file) @local.scope
(region) @local.scope

(results (value) @local.definition.var)
(block_label (value) @local.definition.parameter)
(block_label name: (block_name) @local.definition)
(alias_definition name: (alias_name) @local.definition.type)

(operation (value) @local.reference)
(group (value) @local.reference)
(operation (block_name) @local.reference)
(type_name) @local.reference
