"""Chat models: which one a spec names, and the boundary that mends its replies."""
