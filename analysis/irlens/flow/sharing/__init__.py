"""Where it matters whether aggregates are copied or shared when they enter or leave a container."""
