// Only the host pass reads this file.
