"""The handlers of the calls, which know nothing of gRPC or HTTP."""
