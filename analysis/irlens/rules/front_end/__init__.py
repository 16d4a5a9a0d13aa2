"""The rules whose findings come from lowering. They have no check, and are imported only when named."""
