"""Checks, verdicts, controls, probes, conclusions and timelines."""
