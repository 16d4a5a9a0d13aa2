[(function_definition) (block) (entities) (metadata) (comment)] @fold
