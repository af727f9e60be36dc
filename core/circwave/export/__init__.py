"""What leaves the program: JSON fields, CSV tables, heat map pictures and DICOM objects."""
