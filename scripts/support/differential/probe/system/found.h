#define FOUND_IN system
