"""A real control plane, and the means to act on it and to lint what it logs."""
