"""Experiments: a resumable runner, shared statistics, and the two papers' studies."""
