"""What the doctor said and set for each scan, kept in SQLite in the user's data folder."""
