// Only the passes for sm_90 and later read this file.
