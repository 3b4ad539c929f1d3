#define FOUND_IN first
