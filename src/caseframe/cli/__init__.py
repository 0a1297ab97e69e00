"""The `caseframe` command: options and printing, nothing else."""
