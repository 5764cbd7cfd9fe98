"""Settle questions about someone else's code, and keep the answers true."""
