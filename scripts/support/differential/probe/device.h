// Only device passes read this file.
