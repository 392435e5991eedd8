"""Carries the calls over gRPC and HTTP."""
