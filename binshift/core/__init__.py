"""Array types and helpers, compiled kernels and seeded random numbers."""
