#define FOUND_IN second
