"""Speaker change detection by binary segmentation (Zdansky, 2006)."""
