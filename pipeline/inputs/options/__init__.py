"""Each option, declared once; presets; spans; and the files that hold options and versioned documents."""
