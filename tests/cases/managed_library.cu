// The other file of managed_forms.
__managed__ int shared_count = 7;
