"""Figures of rules, heuristics and searches."""
