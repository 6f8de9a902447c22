"""The search for one rule: the reference engine and the compiled one."""
