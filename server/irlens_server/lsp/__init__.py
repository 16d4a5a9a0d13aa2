"""The language server. The worker process imports this package too, so it loads nothing by itself."""
