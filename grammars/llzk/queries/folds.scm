[(region) (group) (comment)] @fold
